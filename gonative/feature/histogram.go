package feature

import (
	"context"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/refine"
)

func init() {
	Register("VertexHistogram", func() Map { return &VertexHistogram{} })
	Register("EdgeHistogram", func() Map { return &EdgeHistogram{} })
}

// VertexHistogram counts vertex labels (§3.1.3).
type VertexHistogram struct{}

// Check implements [Map].
func (*VertexHistogram) Check() error { return nil }

// Fit implements [Fitter].
func (*VertexHistogram) Fit(_ context.Context, _ *graph.Source, needs *graph.Needs) error {
	needs.EdgeLabels = false
	return nil
}

// Counter implements [Map].
func (*VertexHistogram) Counter() Counter { return (&WeisfeilerLeman{}).Counter() }

// EdgeHistogram counts the triples (colour, edge label, colour), once per
// direction, under the 1-WL colours of rounds 0 to Rounds (§3.1.1).
type EdgeHistogram struct {
	Rounds int `json:"n_iter"`
}

// Check implements [Map].
func (m *EdgeHistogram) Check() error { return checkRounds(m.Rounds) }

// Counter implements [Map].
func (m *EdgeHistogram) Counter() Counter {
	var r refine.Vertices
	return func(_ context.Context, g *graph.Graph, t *Tally) error {
		return eachRound(&r, g, t, m.Rounds, func(colors []uint64) {
			for v, own := range colors {
				for a := g.Start[v]; a < g.Start[v+1]; a++ {
					t.Add(color.Join(own, g.ArcLabel(a)*colors[g.Head[a]]), 1, int32(v), g.Head[a])
				}
			}
		})
	}
}
