package gnn

import (
	"cmp"
	"slices"

	"lemango/gonative/graph"
	"lemango/gonative/refine"
)

// ranker orders vertices without looking at their numbers. It is scratch memory.
type ranker struct {
	wl     refine.Vertices
	colors []uint64 // a row per vertex, of its colour in each round
}

// ranks numbers the vertices from 0 by falling degree, then by their WL colours
// of each round in turn, and then by their attributes other than coordinates.
// Vertices that agree in all that share a rank.
func (e *encoder) ranks(g *graph.Graph, rounds int) []int32 {
	width := rounds + 1
	e.colors = slices.Grow(e.colors[:0], g.N*width)[:g.N*width]
	e.wl.Start(g)
	for round := range width {
		for v, c := range e.wl.Colors {
			e.colors[v*width+round] = c
		}
		e.wl.Step()
	}
	compare := func(u, v int) int {
		order := cmp.Or(g.Degree(v)-g.Degree(u), slices.Compare(e.colors[u*width:][:width], e.colors[v*width:][:width]))
		if order != 0 {
			return order
		}
		return slices.Compare(g.NodeAttributes.Row(u)[:e.Nodes.Dim()], g.NodeAttributes.Row(v)[:e.Nodes.Dim()])
	}
	order, ranks := make([]int, g.N), make([]int32, g.N)
	for v := range order {
		order[v] = v
	}
	slices.SortFunc(order, compare)
	for place := 1; place < g.N; place++ {
		ranks[order[place]] = int32(place)
		if compare(order[place-1], order[place]) == 0 {
			ranks[order[place]] = ranks[order[place-1]]
		}
	}
	return ranks
}
