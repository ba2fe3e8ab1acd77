package feature

import (
	"context"

	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/subgraph"
)

func init() { Register("KDisc", NewKDisc) }

// NewKDisc returns the kernel with its default parameters.
func NewKDisc() *KDisc { return &KDisc{Radius: 1} }

// KDisc gives the frequencies of discs by their exact rooted, labelled
// isomorphism type (Definition 3.4.9). The disc of v is the subgraph induced by
// the vertices that paths of at most Radius arcs from v reach.
type KDisc struct {
	Radius int `json:"radius"`
}

// Check implements [Map].
func (m *KDisc) Check() error { return check.Within("radius", m.Radius, 0, graph.MaxSize) }

// Counter implements [Map].
func (m *KDisc) Counter() Counter {
	var disc algorithm.Search
	discs := subgraph.NewDiscs()
	// Leaves with the same neighbour and labels have the same disc. Around a hub
	// they are many, and their discs large.
	type leaf struct {
		neighbor     int32
		label, arcTo uint64
	}
	leaves := map[leaf]uint64{}
	return tally.Trusted(func(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
		t.DivideKernel(float64(max(1, g.N)) * float64(max(1, g.N)))
		clear(leaves)
		discs.Start()
		for v := 0; v < g.N && t.Err() == nil; v++ {
			var l leaf
			shared := g.Degree(v) == 1 && g.Degree(int(g.Head[g.Start[v]])) > 4 && !t.IsTracing()
			if shared {
				l = leaf{g.Head[g.Start[v]], g.Labels[v], g.ArcLabel(g.Start[v])}
				if typ, ok := leaves[l]; ok {
					t.Add(typ, 1)
					continue
				}
			}
			disc.From(g, v, m.Radius)
			typ := discs.Type(ctx, g, disc.Order)
			if shared {
				leaves[l] = typ
			}
			t.Add(typ, 1, disc.Order...)
		}
		return t.Err()
	})
}
