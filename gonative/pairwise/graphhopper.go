package pairwise

import (
	"context"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/simd"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
)

func init() { Register("GraphHopper", NewGraphHopper) }

// NewGraphHopper returns the kernel with its default parameters.
func NewGraphHopper() *GraphHopper {
	return &GraphHopper{VertexKernel{Standardize: true}}
}

// GraphHopper is eq. 3.3 with k_W(v, w) = ⟨M(v), M(w)⟩, where M(v)_ij counts the
// shortest paths of j vertices on which v is the i-th (Feragen et al., 2013).
// Paths follow arcs. For diameter δ, M takes time O(n·m·δ) and a pair of graphs O(n²δ²).
type GraphHopper struct{ VertexKernel }

// Check implements [Method].
func (m *GraphHopper) Check() error { return m.check() }

// Need implements [feature.Needer].
func (m *GraphHopper) Need(needs *graph.Needs) {
	m.VertexKernel.Need(needs)
	needs.EdgeLabels = false
}

// hops returns each M(v), with entry (i, j), counted from 0, at j(j+1)/2 + i.
// The rows of graphs with different diameters so agree where they overlap.
func hops(ctx context.Context, g *graph.Graph) (graph.Attributes, error) {
	var s algorithm.Search
	levels := 0
	for v := 0; v < g.N && ctx.Err() == nil; v++ {
		s.From(g, v, g.N)
		if depth := int(s.Depth[s.Order[len(s.Order)-1]]); depth >= levels {
			levels = depth + 1
			if err := run.Reserve(ctx, 8*float64(g.N)*float64(levels)*float64(levels+2), "GraphHopper", "its diameter is too large; use HashGraphKernel"); err != nil {
				return graph.Attributes{}, err
			}
		}
	}
	m := graph.Attributes{Dim: levels * (levels + 1) / 2}
	m.Data = make([]float64, g.N*m.Dim)
	arriving := make([]float64, g.N)                                            // shortest paths from the source
	leaving := graph.Attributes{Dim: levels, Data: make([]float64, g.N*levels)} // their continuations, by the depth at which they end
	for source := 0; source < g.N && ctx.Err() == nil; source++ {
		s.From(g, source, g.N)
		onward := func(v, a int32) bool { return g.Follows(a) && s.Depth[g.Head[a]] == s.Depth[v]+1 }
		clear(arriving)
		arriving[source] = 1
		for _, v := range s.Order {
			for a := g.Start[v]; a < g.Start[v+1]; a++ {
				if onward(v, a) {
					arriving[g.Head[a]] += arriving[v]
				}
			}
		}
		for _, v := range slices.Backward(s.Order) {
			i, own := int(s.Depth[v]), leaving.Row(int(v))
			clear(own)
			own[i] = 1
			for a := g.Start[v]; a < g.Start[v+1]; a++ {
				if onward(v, a) {
					for j, paths := range leaving.Row(int(g.Head[a]))[i:] {
						own[i+j] += paths
					}
				}
			}
			for j := i; j < levels && own[j] > 0; j++ {
				m.Data[int(v)*m.Dim+j*(j+1)/2+i] += arriving[v] * own[j]
			}
		}
	}
	return m, ctx.Err()
}

// Finite implements [Method].
func (m *GraphHopper) Finite() feature.Map { return m.withoutAttributes(hopCounts{}) }

// hopCounts sums M(v) over the vertices of each label.
type hopCounts struct{}

func (hopCounts) Check() error { return nil }

func (hopCounts) Counter() feature.Counter {
	return tally.Trusted(func(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
		m, err := hops(ctx, g)
		for v := 0; v < g.N && err == nil; v++ {
			for place, paths := range m.Row(v) {
				if paths > 0 {
					t.Add(color.Join(g.Labels[v], uint64(place)), paths, int32(v))
				}
			}
		}
		return err
	})
}

// Summarize implements [Method].
func (m *GraphHopper) Summarize(ctx context.Context, g *graph.Graph) (Summary, error) {
	structure, err := hops(ctx, g)
	if err != nil {
		return nil, err
	}
	return m.summarize(g, structure), nil
}

// Comparer implements [Method].
func (m *GraphHopper) Comparer() func(context.Context, Summary, Summary) (float64, error) {
	return m.comparer(func(tile, a, b []float64) { simd.Tile(simd.Product, tile, simd.Panel, a, b) })
}
