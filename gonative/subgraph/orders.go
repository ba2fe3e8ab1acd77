package subgraph

import (
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// MaxOrdered is the most vertices that an [Orderer] takes.
const MaxOrdered = 7

// Order lists places in a set of vertices.
type Order [MaxOrdered]uint8

// Form is the type of a small subgraph, with all the orders of its vertices in which it looks
// canonical. The isomorphisms between two subgraphs of one type are those that match the
// first order of one with any order of the other, so there is an order per automorphism.
type Form struct {
	Type   uint64
	Orders []Order
}

// Orderer finds the forms of small induced subgraphs. It serves one goroutine, and its zero value is ready.
type Orderer struct {
	// Arcs holds the arc from each vertex of the last set to each other, or -1.
	Arcs [MaxOrdered][MaxOrdered]int32

	size   int
	labels [MaxOrdered][MaxOrdered]uint64 // of those arcs, or 0; on the diagonal, of the vertices
	colors [MaxOrdered]uint64
	place  []uint8         // per vertex of the graph, one more than its place in the set
	known  map[uint64]Form // by the subgraph with its vertices as they came
	held   int             // orders in known
	best   Form
	buffer []int32
}

// Form returns the form of the subgraph of g on set. Its orders must not be changed.
func (o *Orderer) Form(g *graph.Graph, set []int32) Form {
	key := o.induce(g, set)
	if form, ok := o.known[key]; ok {
		return form
	}
	if o.known == nil || o.held > 1<<17 {
		o.known, o.held = map[uint64]Form{}, 0
	}
	for i := range o.size { // a round of refinement spares most of the search
		o.colors[i] = color.Mix(o.labels[i][i])
		for j, label := range o.labels[i][:o.size] {
			if j != i && label != 0 {
				o.colors[i] += color.Join(o.labels[j][j], label)
			}
		}
	}
	o.best = Form{}
	o.extend(Order{0, 1, 2, 3, 4, 5, 6}, 0, 0)
	o.known[key], o.held = o.best, o.held+len(o.best.Orders)
	return o.best
}

// induce fills in the arcs and labels, and returns their hash.
func (o *Orderer) induce(g *graph.Graph, set []int32) (key uint64) {
	if len(o.place) < g.N {
		run.Zeros(&o.place, g.N)
	}
	o.size = len(set)
	for i, v := range set {
		o.place[v] = uint8(i + 1)
	}
	for i, v := range set {
		o.Arcs[i], o.labels[i] = [MaxOrdered]int32{-1, -1, -1, -1, -1, -1, -1}, [MaxOrdered]uint64{}
		o.labels[i][i] = g.Labels[v]
		key += g.Labels[v]
		add := func(a int32, j uint8) {
			label := g.ArcLabel(a)
			o.Arcs[i][j-1], o.labels[i][j-1] = a, label
			key += label * color.Mix(uint64(j))
		}
		if isHub(g, v, set) {
			for _, a := range arcsInto(g, v, set, &o.buffer) {
				add(a, o.place[g.Head[a]])
			}
		} else {
			for a := g.Start[v]; a < g.Start[v+1]; a++ {
				if j := o.place[g.Head[a]]; j > 0 {
					add(a, j)
				}
			}
		}
		key = color.Mix(key)
	}
	for _, v := range set {
		o.place[v] = 0
	}
	return key
}

// extend keeps the first done places of an order, which have this hash. It tries each of the
// vertices that look least from those places next, and keeps the orders of the least hash.
func (o *Orderer) extend(order Order, done int, hash uint64) {
	if done == o.size {
		if o.best.Orders == nil || hash < o.best.Type {
			o.best = Form{hash, nil}
		}
		if hash == o.best.Type {
			o.best.Orders = append(o.best.Orders, order)
		}
		return
	}
	var looks [MaxOrdered]uint64
	for i := done; i < o.size; i++ {
		looks[i] = color.Join(hash, o.colors[order[i]])
		for _, earlier := range order[:done] {
			looks[i] = color.Join(looks[i], o.labels[earlier][order[i]])
		}
	}
	least := slices.Min(looks[done:o.size])
	for i := done; i < o.size; i++ {
		if looks[i] == least {
			next := order
			next[done], next[i] = order[i], order[done]
			o.extend(next, done+1, least)
		}
	}
}
