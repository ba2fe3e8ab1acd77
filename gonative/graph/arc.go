package graph

import (
	"slices"

	"lemango/gonative/run"
)

// fewArcs is the degree up to which reading all of a vertex's arcs beats a binary search.
const fewArcs = 32

// Arc returns the arc from v to w, or -1, in time O(log of the degree of v). The first
// call for a vertex of high degree builds an index, so only one goroutine may call it.
func (g *Graph) Arc(v, w int32) int32 {
	lo, hi := g.Start[v], g.Start[v+1]
	if hi-lo <= fewArcs {
		if i := slices.Index(g.Head[lo:hi], w); i >= 0 {
			return lo + int32(i)
		}
		return -1
	}
	if len(g.byHead) == 0 {
		g.sortArcs()
	}
	arcs := g.byHead[lo:hi]
	i, _ := slices.BinarySearch(arcs, int64(w)<<32)
	if i < len(arcs) && int32(arcs[i]>>32) == w {
		return int32(arcs[i])
	}
	return -1
}

func (g *Graph) sortArcs() {
	run.Resize(&g.byHead, len(g.Head))
	for v := range g.N {
		if g.Degree(v) <= fewArcs {
			continue
		}
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			g.byHead[a] = int64(g.Head[a])<<32 | int64(a)
		}
		slices.Sort(g.byHead[g.Start[v]:g.Start[v+1]])
	}
}
