package gnn

import (
	"math"

	"lemango/gonative/internal/tape"
)

// The MPNN "enn-s2s" of Gilmer, Schoenholz, Riley, Vinyals and Dahl, "Neural message
// passing for quantum chemistry" (2017). From h(v) = x(v)·W, every step has the same weights:
//
//	m(v) = Σ_w h(w)·A(e(vw)),   h'(v) = GRU(h(v), m(v))
//
// The edge network is A(e) = B + Σ_k z_k(e)·A_k, with a hidden layer z(e) = ReLU(e·W + b).
// It is summed as (Σ_w z(vw)ᵀ·h(w))·A, so that no edge has a matrix of its own.
// [set2set] reads a linear function of the last h and of x, and the head has one hidden layer.
func init() {
	architectures["mpnn"] = architecture{build: buildMPNN, defaults: func(c *Config) { c.Dropout = 0 }, readsEdges: true}
}

// edgeHidden is the width of z.
const edgeHidden = 8

type mpnn struct {
	input vertexInput
	edge  arcInput
	a, b  tape.Parameter

	update, reset, candidate gate

	outputOfInput vertexInput
	output        dense
}

// gate is σ(x·W + h·U + b), a part of a recurrent cell.
type gate struct {
	dense
	u tape.Parameter
}

func (n *network) gate(name string) gate {
	return gate{n.dense(name, n.Width, n.Width, 0.7), n.matrix(name+".state", n.Width, n.Width, 0.7)}
}

func (g gate) of(p *pass, activation tape.Activation, x, h *tape.Value) *tape.Value {
	return p.Layer(activation, x.Rows, g.bias, p.Times(x, g.w), p.Times(h, g.u))
}

func buildMPNN(n *network) {
	gain := 1 / max(1, n.MeanNeighbors[0])
	m := &mpnn{input: n.vertexInput("input", n.Width, 0.7), b: n.matrix("message", n.Width, n.Width, gain)}
	if n.Messages {
		m.edge, m.a = n.arcInput("edge", edgeHidden, 1), n.matrix("message.edge", edgeHidden*n.Width, n.Width, math.Sqrt2*gain)
	}
	m.update, m.reset, m.candidate = n.gate("update"), n.gate("reset"), n.gate("candidate")
	m.outputOfInput, m.output = n.vertexInput("output.input", n.Width, 0.5), n.dense("output", n.Width, n.Width, 1)
	n.layers = m
	n.readout = &set2set{n.gate("lstm.input"), n.gate("lstm.forget"), n.gate("lstm.cell"), n.gate("lstm.output")}
	n.vertexWidth, n.rowFloats = n.Width, (n.Layers+1)*(edgeHidden+10)*n.Width
	n.setHead(2*n.Width, tape.ReLU, n.Width)
}

func (m *mpnn) apply(p *pass, x *example) {
	h, a := m.input.value(p, x), p.arcs(x)
	var z *tape.Value
	if p.Messages {
		z = m.edge.apply(p, tape.ReLU, a, nil)
	}
	for range p.Layers {
		var byEdge tape.Term
		if p.Messages {
			sent := p.Sum(a.count, h.Cols, p.Gather(h, a.heads))
			byEdge = p.Times(p.Sum(h.Rows, z.Cols*h.Cols, p.Outer(z, sent, a.of.Start)), m.a)
		}
		neighbors := p.Sum(h.Rows, h.Cols, p.Gather(h, x.vertices().local))
		h = m.gru(p, p.Sum(h.Rows, h.Cols, p.Times(neighbors, m.b), byEdge), h)
	}
	p.addVertexFeatures(p.Layer(tape.Identity, h.Rows, m.output.bias, p.Times(h, m.output.w), m.outputOfInput.term(p, x)))
}

// gru returns (1 − u) ∘ h + u ∘ tanh(x·W + (r ∘ h)·U + b), with the gates u and r.
func (m *mpnn) gru(p *pass, x, h *tape.Value) *tape.Value {
	u, r := m.update.of(p, tape.Sigmoid, x, h), m.reset.of(p, tape.Sigmoid, x, h)
	candidate := m.candidate.of(p, tape.Tanh, x, p.Sum(h.Rows, h.Cols, p.Product(r, h)))
	change := p.Sum(h.Rows, h.Cols, p.Plus(candidate), p.Scaled(h, -1))
	return p.Sum(h.Rows, h.Cols, p.Plus(h), p.Product(u, change))
}

// set2set is the readout of Vinyals, Bengio and Kudlur (2016). From zeros it takes three steps
//
//	q = LSTM(q, r),   r = softmax(F·qᵀ)ᵀ·F
//
// over the features F, and returns q beside r.
type set2set struct{ input, forget, cell, output gate }

func (s *set2set) embed(p *pass, _ *example, features []feature) *tape.Value {
	f := features[0].Value
	zeros := p.Constant(p.Zeros(1, f.Cols))
	q, r, c := zeros, zeros, zeros
	for range 3 {
		written := p.Product(s.input.of(p, tape.Sigmoid, r, q), s.cell.of(p, tape.Tanh, r, q))
		c = p.Sum(1, f.Cols, p.Product(s.forget.of(p, tape.Sigmoid, r, q), c), written)
		q = p.Sum(1, f.Cols, p.Product(s.output.of(p, tape.Sigmoid, r, q), p.Apply(tape.Tanh, 1, f.Cols, p.Plus(c))))
		r = p.Sum(1, f.Cols, p.Attend(f, q))
	}
	return p.Beside(q, r)
}
