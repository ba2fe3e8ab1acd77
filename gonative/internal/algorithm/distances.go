// Package algorithm holds the general algorithms that several methods use.
package algorithm

import (
	"container/heap"
	"errors"
	"math"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Search finds the vertices that paths from one vertex reach, following arcs.
type Search struct {
	Order []int32 // the vertices reached, nearest first
	Depth []int32 // per vertex, -1 if not reached
}

// From searches breadth first, up to radius edges from source.
func (s *Search) From(g *graph.Graph, source, radius int) {
	for _, v := range s.Order {
		s.Depth[v] = -1
	}
	for len(s.Depth) < g.N {
		s.Depth = append(s.Depth, -1)
	}
	order, depth := run.Resize(&s.Order, g.N+1), s.Depth
	order[0], depth[source] = int32(source), 0
	onward, reached := g.Onward(), 1
	for i := 0; i < reached && int(depth[order[i]]) < radius; i++ {
		v := order[i]
		next := depth[v] + 1
		for _, w := range onward.Head[onward.Start[v]:onward.Start[v+1]] {
			if depth[w] < 0 {
				depth[w], order[reached] = next, w
				reached++
			}
		}
	}
	s.Order = order[:reached]
}

// Dijkstra finds the lightest paths from one vertex.
type Dijkstra struct {
	Order  []int32   // the vertices reached, nearest first
	Length []float64 // per vertex, infinite if not reached
	queue  frontier
}

type candidate struct {
	length float64
	vertex int32
}

// frontier is a heap of candidates.
type frontier []candidate

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].length < f[j].length }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }

// Push and Pop move no value, which would be boxed: From appends and reads it.
func (*frontier) Push(any) {}
func (f *frontier) Pop() any {
	*f = (*f)[:len(*f)-1]
	return nil
}

// From finds the lightest paths from source, as far as they are no longer than limit.
func (d *Dijkstra) From(g *graph.Graph, source int, limit float64) {
	for _, v := range d.Order {
		d.Length[v] = math.Inf(1)
	}
	for len(d.Length) < g.N {
		d.Length = append(d.Length, math.Inf(1))
	}
	d.Order = d.Order[:0]
	d.Length[source], d.queue = 0, append(d.queue[:0], candidate{0, int32(source)})
	onward := g.Onward()
	for len(d.queue) > 0 {
		c := d.queue[0]
		heap.Pop(&d.queue)
		if c.length > d.Length[c.vertex] { // a lighter path has been found since
			continue
		}
		d.Order = append(d.Order, c.vertex)
		for a := onward.Start[c.vertex]; a < onward.Start[c.vertex+1]; a++ {
			if w, length := onward.Head[a], c.length+g.Weights[onward.Edge[a]]; length < d.Length[w] && length <= limit {
				d.Length[w], d.queue = length, append(d.queue, candidate{length, w})
				heap.Push(&d.queue, nil)
			}
		}
	}
}

// CheckLengths reports weights that cannot be lengths.
func CheckLengths(g *graph.Graph) error {
	var total float64
	for _, w := range g.Weights {
		total += w
		if w < 0 || math.IsInf(total, 0) {
			return errors.New("weighted shortest paths need edge weights that are not negative and have a finite sum")
		}
	}
	return nil
}
