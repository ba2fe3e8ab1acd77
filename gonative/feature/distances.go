package feature

import (
	"container/heap"
	"errors"
	"math"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// search finds the vertices that paths from one vertex reach, following arcs.
type search struct {
	order []int32 // the vertices reached, nearest first
	depth []int32 // per vertex, -1 if not reached
}

// from searches breadth first, up to radius edges from source.
func (s *search) from(g *graph.Graph, source, radius int) {
	for _, v := range s.order {
		s.depth[v] = -1
	}
	for len(s.depth) < g.N {
		s.depth = append(s.depth, -1)
	}
	order, depth := run.Resize(&s.order, g.N+1), s.depth
	order[0], depth[source] = int32(source), 0
	reached := 1
	for i := 0; i < reached && int(depth[order[i]]) < radius; i++ {
		v := order[i]
		next := depth[v] + 1
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			if w := g.Head[a]; depth[w] < 0 && (!g.OneWay || g.Follows(a)) {
				depth[w], order[reached] = next, w
				reached++
			}
		}
	}
	s.order = order[:reached]
}

// dijkstra finds the lightest paths from one vertex.
type dijkstra struct {
	length []float64 // per vertex, infinite if not reached
	queue  []candidate
}

type candidate struct {
	length float64
	vertex int32
}

func (d *dijkstra) Len() int           { return len(d.queue) }
func (d *dijkstra) Less(i, j int) bool { return d.queue[i].length < d.queue[j].length }
func (d *dijkstra) Swap(i, j int)      { d.queue[i], d.queue[j] = d.queue[j], d.queue[i] }

// Push and Pop move no value, which would be boxed: from appends and reads it.
func (*dijkstra) Push(any) {}
func (d *dijkstra) Pop() any {
	d.queue = d.queue[:len(d.queue)-1]
	return nil
}

func (d *dijkstra) from(g *graph.Graph, source int) {
	for v := range run.Resize(&d.length, g.N) {
		d.length[v] = math.Inf(1)
	}
	d.length[source], d.queue = 0, append(d.queue[:0], candidate{0, int32(source)})
	for len(d.queue) > 0 {
		c := d.queue[0]
		heap.Pop(d)
		for a := g.Start[c.vertex]; c.length == d.length[c.vertex] && a < g.Start[c.vertex+1]; a++ {
			if !g.Follows(a) {
				continue
			}
			if w, length := g.Head[a], c.length+g.Weights[g.Edge[a]]; length < d.length[w] {
				d.length[w], d.queue = length, append(d.queue, candidate{length, w})
				heap.Push(d, nil)
			}
		}
	}
}

// checkLengths reports weights that cannot be lengths.
func checkLengths(g *graph.Graph) error {
	var total float64
	for _, w := range g.Weights {
		if total += w; w < 0 || math.IsInf(total, 0) {
			return errors.New("weighted shortest paths need edge weights that are not negative and have a finite sum")
		}
	}
	return nil
}

// nineDigits identifies x ≥ 0 to nine significant digits. It rounds to twelve
// first, so that a sum that should end in a 5 goes the same way in any order.
func nineDigits(x float64) uint64 {
	if x < 1e-290 {
		return 0
	}
	exponent := int(math.Floor(math.Log10(x)))
	digits := (uint64(x*math.Pow10(11-exponent)+0.5) + 500) / 1000
	if digits >= 1e9 {
		digits, exponent = digits/10, exponent+1
	}
	return uint64(exponent+400)<<32 | digits
}
