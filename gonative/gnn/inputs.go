package gnn

import (
	"lemango/gonative/internal/simd"
	"lemango/gonative/internal/tape"
)

// vertexInput is x(v)·W, where x(v) is the one-hot label of v beside its attributes.
type vertexInput struct{ table, w tape.Parameter }

func (n *network) vertexInput(name string, width int, gain float64) vertexInput {
	return vertexInput{n.table(name, 0, width, gain), n.matrix(name, n.Nodes.Dim(), width, gain)}
}

func (in vertexInput) term(p *pass, x *example) tape.Term {
	return p.All(p.Lookup(in.table, x.vertices().types), p.Times(p.Constant(x.attributes), in.w))
}

func (in vertexInput) value(p *pass, x *example) *tape.Value {
	return p.Sum(x.vertices().len(), in.table.Cols, in.term(p, x))
}

// arcs is the arcs of an example, as a pass needs them.
type arcs struct {
	count int
	heads simd.Lists // for each arc, the neighbour that it leads to
	of    simd.Lists // for each vertex, its arcs
	types []int32
	reals *tape.Value // for each arc, its attributes and the radial bases of its length
}

func (p *pass) arcs(x *example) arcs {
	local := x.vertices().local
	a := arcs{count: len(local.Index), heads: p.Singles(local.Index), types: x.arcs.types}
	a.of = simd.Lists{Start: local.Start, Index: p.UpTo(a.count)}
	a.reals = p.Constant(x.arcAttributes)
	if bases := p.ArcBases; bases.Count > 0 {
		a.reals = p.Beside(a.reals, bases.expand(p, x.arcLengths))
	}
	return a
}

// arcInput is e(vw)·W + b, where e(vw) is the one-hot label of an arc beside its
// real numbers. It is only b where the graphs' edges are all alike.
type arcInput struct{ table, w, bias tape.Parameter }

func (n *network) arcInput(name string, width int, gain float64) (in arcInput) {
	if n.Messages {
		in.table = n.table(name, len(n.Orders), width, gain)
		in.w = n.matrix(name, n.Edges.Dim()+n.ArcBases.Count, width, gain*n.ArcBases.gain())
	}
	in.bias = n.bias(name, width)
	return in
}

// apply returns a row per arc: the activation of the input plus another term.
func (in arcInput) apply(p *pass, activation tape.Activation, a arcs, other tape.Term) *tape.Value {
	return p.Layer(activation, a.count, in.bias, other, p.Lookup(in.table, a.types), p.Times(a.reals, in.w))
}
