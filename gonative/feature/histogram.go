package feature

import (
	"context"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/refine"
)

func init() {
	Register("VertexHistogram", NewVertexHistogram)
	Register("EdgeHistogram", NewEdgeHistogram)
}

// NewVertexHistogram returns the kernel with its default parameters.
func NewVertexHistogram() *VertexHistogram { return &VertexHistogram{} }

// NewEdgeHistogram returns the kernel with its default parameters.
func NewEdgeHistogram() *EdgeHistogram { return &EdgeHistogram{} }

// VertexHistogram counts vertex labels (§3.1.3).
type VertexHistogram struct{}

// Check implements [Map].
func (*VertexHistogram) Check() error { return nil }

// Need implements [Needer].
func (*VertexHistogram) Need(needs *graph.Needs) { needs.EdgeLabels = false }

// Counter implements [Map].
func (*VertexHistogram) Counter() Counter { return (&WeisfeilerLeman{}).Counter() }

// EdgeHistogram counts the triples (colour, edge label, colour), once per
// direction, under the 1-WL colours of rounds 0 to Rounds (§3.1.1).
type EdgeHistogram struct {
	Rounds int `json:"n_iter"`
}

// Check implements [Map].
func (m *EdgeHistogram) Check() error { return check.Rounds(m.Rounds) }

// Depth implements [Refiner].
func (m *EdgeHistogram) Depth() *int { return &m.Rounds }

// Counter implements [Map].
func (m *EdgeHistogram) Counter() Counter {
	var r refine.Vertices
	return tally.Trusted(func(_ context.Context, g *graph.Graph, t *tally.Sheet) error {
		return eachRound(&r, g, t, m.Rounds, func(colors []uint64) {
			for v, own := range colors {
				for a := g.Start[v]; a < g.Start[v+1]; a++ {
					t.Add(color.Join(own, g.ArcLabel(a)*colors[g.Head[a]]), 1, int32(v), g.Head[a])
				}
			}
		})
	})
}
