package gnn

import "lemango/gonative/internal/simd"

// message is the two-layer network through which edges enter (§4.5.2). It
// replaces the local term of a vertex v by
//
//	( Σ_w ELU( f(w)·W_local + table[label of vw] + attributes(vw)·W + b ) )·W_out
//
// The second layer is linear, so it follows the sum, and no edge has a matrix of its own.
type message struct {
	table tensor // labels × width
	w     tensor // attributes × width
	bias  tensor // 1 × width
	out   tensor // width × width
}

type messageState struct {
	hidden simd.Matrix // per arc
	sums   simd.Matrix // per vertex
}

func (m *message) allocate(p *pass, x *example, s *messageState) {
	s.hidden = p.repeated(len(x.arcs.types), m.bias.in(p.weights).Data)
	s.sums = p.zeros(x.levels[0].len(), m.out.rows)
}

// arcLists returns, for each arc, the vertex it leads to, and for each vertex its arcs.
func (p *pass) arcLists(x *example) (heads, arcs simd.Lists) {
	local := x.levels[0].local
	return p.singles(local.Index), simd.Lists{Start: local.Start, Index: p.upTo(len(local.Index))}
}

// forward computes the sums that W_out multiplies, given sent = f·W_local.
func (m *message) forward(p *pass, x *example, sent simd.Matrix, s *messageState) {
	heads, arcs := p.arcLists(x)
	simd.Gather(s.hidden, sent, heads, 1, false)
	p.lookup(s.hidden, m.table, x.arcs.types)
	p.multiply(s.hidden, x.arcAttributes, m.w)
	simd.ELU(s.hidden.Data)
	simd.Gather(s.sums, s.hidden, arcs, 1, false)
}

func (m *message) backward(p *pass, x *example, dy, dSent simd.Matrix, s *messageState) {
	heads, arcs := p.arcLists(x)
	dSums, dHidden := p.zeros(s.sums.Rows, s.sums.Cols), p.zeros(s.hidden.Rows, s.hidden.Cols)
	p.multiplyBack(dy, s.sums, dSums, m.out)
	simd.Spread(dHidden, dSums, arcs, 1, false)
	simd.ELUBack(dHidden.Data, s.hidden.Data)
	p.addRows(p.gradient.of(m.bias), dHidden, 1)
	p.multiplyBack(dHidden, x.arcAttributes, simd.Matrix{}, m.w)
	p.lookupBack(dHidden, m.table, x.arcs.types)
	simd.Spread(dSent, dHidden, heads, 1, false)
}
