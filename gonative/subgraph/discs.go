package subgraph

import (
	"context"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Discs gives the discs of one graph after another their [Typer.RootedType]. It serves one goroutine.
//
// Around a hub, many discs are the whole graph, and dear to type. Two of those that
// have the same type reveal an automorphism, which tells the types of many others.
type Discs struct {
	typer  *Typer
	orbits orbits
	types  []uint64           // of the whole graph, by root; 0 until it is known
	orders map[uint64][]int32 // a canonical one for the first few of those types
}

// NewDiscs returns a Discs.
func NewDiscs() *Discs { return &Discs{typer: NewTyper(), orders: map[uint64][]int32{}} }

// Start moves to another graph.
func (d *Discs) Start() {
	d.types, d.typer.steps = d.types[:0], 0
	clear(d.orders)
}

// Steps returns the work since [Discs.Start], as the number of arcs and vertices that were refined.
func (d *Discs) Steps() float64 { return float64(d.typer.steps) }

// Type returns the type of the disc on these vertices, the first of which is its centre.
func (d *Discs) Type(ctx context.Context, g *graph.Graph, disc []int32) uint64 {
	const fewVertices, keptOrders = 32, 32
	if len(disc) < g.N || g.N <= fewVertices {
		return d.typer.RootedType(ctx, g, disc)
	}
	if len(d.types) == 0 {
		run.Zeros(&d.types, g.N)
		d.orbits = make(orbits, g.N).separate()
	}
	if typ := d.types[d.orbits.find(disc[0])]; typ != 0 {
		return typ
	}
	t, order := d.typer, make([]int32, g.N)
	t.induce(g, disc, true)
	t.ctx = ctx
	typ := t.hash(t.sub, order, false)
	for i, place := range order {
		order[i] = disc[place]
	}
	if earlier, ok := d.orders[typ]; ok {
		d.orbits.merge(earlier, order)
	} else if len(d.orders) < keptOrders {
		d.orders[typ] = order
	}
	d.types[d.orbits.find(disc[0])] = typ
	return typ
}
