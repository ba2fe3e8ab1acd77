package graph

import "lemango/gonative/run"

// Onward holds the arcs that a path may use, in the layout and order of [Graph].
// A search over these does not pay for the many arcs that only enter a vertex.
type Onward struct {
	Start, Head, Edge []int32

	labels []uint64 // empty if all are Plain
}

// Label returns the [Graph.LabelAlong] of arc a.
func (o *Onward) Label(a int32) uint64 {
	if len(o.labels) == 0 {
		return Plain
	}
	return o.labels[a]
}

// Onward returns the arcs that g [Graph.Follows]. The first call lists them, in
// time O(n + m), so only one goroutine may call it.
func (g *Graph) Onward() *Onward {
	if len(g.onward.Start) == 0 {
		g.listOnward()
	}
	return &g.onward
}

func (g *Graph) listOnward() {
	if !g.Directed {
		g.onward = Onward{g.Start, g.Head, g.Edge, g.ArcLabels}
		return
	}
	o, most := &g.ownOnward, len(g.Head)
	start, head, edge, labels := run.Zeros(&o.Start, g.N+1), run.Resize(&o.Head, most), run.Resize(&o.Edge, most), run.Resize(&o.labels, most)
	var kept int32
	for v := range g.N {
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			head[kept], edge[kept], labels[kept] = g.Head[a], g.Edge[a], g.along[a]
			if g.Follows(a) {
				kept++
			}
		}
		start[v+1] = kept
	}
	g.onward = Onward{start, head[:kept], edge[:kept], labels[:kept]}
}
