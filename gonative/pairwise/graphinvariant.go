package pairwise

import (
	"cmp"
	"context"
	"math"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/simd"
	"lemango/gonative/refine"
	"lemango/gonative/run"
)

func init() { Register("GraphInvariant", NewGraphInvariant) }

// NewGraphInvariant returns the kernel with its default parameters.
func NewGraphInvariant() *GraphInvariant {
	return &GraphInvariant{3, VertexKernel{Standardize: true}}
}

// GraphInvariant is eq. 3.3 where k_W(v, w) counts the rounds, of 0 to Rounds,
// in which 1-WL colours v and w alike (§3.1.5). Without attributes it is
// [feature.WeisfeilerLeman]. A pair of graphs takes time O(n²·Rounds).
type GraphInvariant struct {
	Rounds int `json:"n_iter"`
	VertexKernel
}

// Check implements [Method].
func (m *GraphInvariant) Check() error { return cmp.Or(check.Rounds(m.Rounds), m.check()) }

// Finite implements [Method].
func (m *GraphInvariant) Finite() feature.Map {
	return m.withoutAttributes(&feature.WeisfeilerLeman{Rounds: m.Rounds})
}

// Summarize implements [Method]. The colours travel as the bits of floats.
func (m *GraphInvariant) Summarize(ctx context.Context, g *graph.Graph) (Summary, error) {
	if err := run.Reserve(ctx, 80*float64(g.N)*float64(m.Rounds), "a colour per vertex and round", "lower n_iter"); err != nil {
		return nil, err
	}
	colors := graph.Attributes{Dim: m.Rounds, Data: make([]float64, g.N*m.Rounds)}
	var r refine.Vertices
	r.Start(g)
	for round := 0; round < m.Rounds && ctx.Err() == nil; round++ {
		r.Step()
		for v, c := range r.Colors {
			colors.Row(v)[round] = math.Float64frombits(c)
		}
	}
	return m.summarize(g, colors), ctx.Err()
}

// Comparer implements [Method].
func (m *GraphInvariant) Comparer() func(context.Context, Summary, Summary) (float64, error) {
	return m.comparer(func(tile, a, b []float64) {
		for i := range tile {
			u, v := i/simd.Panel, i%simd.Panel
			// Round 0 agrees, as the labels do, and colours that differ once stay so.
			for tile[i] = 1; u < len(a) && math.Float64bits(a[u]) == math.Float64bits(b[v]); u, v = u+simd.Panel, v+simd.Panel {
				tile[i]++
			}
		}
	})
}
