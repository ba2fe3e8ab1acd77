package subgraph

import (
	"slices"

	"lemango/gonative/graph"
)

// isHub reports whether v has so many arcs that [arcsInto] is faster than reading them all.
func isHub(g *graph.Graph, v int32, set []int32) bool {
	const arcsPerLookUp = 16
	return g.Degree(int(v)) > arcsPerLookUp*len(set)
}

// arcsInto lists the arcs from v to the set in buffer, in the order that g has them.
func arcsInto(g *graph.Graph, v int32, set []int32, buffer *[]int32) []int32 {
	arcs := (*buffer)[:0]
	for _, w := range set {
		if w == v {
			continue
		}
		if a := g.Arc(v, w); a >= 0 {
			arcs = append(arcs, a)
		}
	}
	slices.Sort(arcs)
	*buffer = arcs
	return arcs
}
