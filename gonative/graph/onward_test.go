package graph_test

import (
	"testing"

	"lemango/gonative/graph"
)

func TestOnwardHasTheArcsThatPathsFollow(t *testing.T) {
	eachWithHubs(t, func(g *graph.Graph) {
		o, b := g.Onward(), int32(0)
		for v := range g.N {
			for a := g.Start[v]; a < g.Start[v+1]; a++ {
				if !g.Follows(a) {
					continue
				}
				if o.Head[b] != g.Head[a] || o.Edge[b] != g.Edge[a] || o.Label(b) != g.LabelAlong(a) {
					t.Fatalf("onward arc %d is not arc %d", b, a)
				}
				b++
			}
			if o.Start[v+1] != b {
				t.Fatalf("the arcs of vertex %d end at %d, not %d", v, o.Start[v+1], b)
			}
		}
	})
}
