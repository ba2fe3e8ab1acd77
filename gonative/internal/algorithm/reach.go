package algorithm

import (
	"lemango/gonative/color"
	"lemango/gonative/graph"
)

// smallGraph is the number of vertices up to which [SumOverDiscs] assumes the worst.
const smallGraph = 128

// SumOverDiscs estimates, for a cost, the sum of f over the discs of some radius, from
// a sample of them. Their centres are the vertices to which group, such as [Twins.Find], gives
// a size. The function gets the number of a disc's vertices, and of the arcs that leave those.
func SumOverDiscs(g *graph.Graph, radius int, group func(*Twins, *graph.Graph), f func(vertices, arcs float64) float64) float64 {
	if g.N <= smallGraph {
		return float64(g.N) * f(float64(g.N), float64(len(g.Head)))
	}
	var twins Twins
	group(&twins, g)
	var centers []int
	for v, size := range twins.Size {
		if size > 0 {
			centers = append(centers, v)
		}
	}
	var (
		disc Search
		sum  float64
	)
	samples, start := min(len(centers), 16), g.Onward().Start
	for i := range samples {
		lo, hi := i*len(centers)/samples, (i+1)*len(centers)/samples
		disc.From(g, centers[lo+int(color.Mix(uint64(i))%uint64(hi-lo))], radius)
		arcs := 0
		for _, v := range disc.Order {
			arcs += int(start[v+1] - start[v])
		}
		sum += float64(hi-lo) * f(float64(len(disc.Order)), float64(arcs))
	}
	return sum
}
