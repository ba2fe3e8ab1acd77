package gnn

import "lemango/gonative/internal/tape"

// DTNN, of Schütt, Arbabzadah, Chmiela, Müller and Tkatchenko, "Quantum-chemical insights
// from deep tensor neural networks" (2017). From c(v) = x(v)·W, every pass has the same weights:
//
//	c'(v) = c(v) + Σ_w tanh( ((c(w)·W_cf + b₁) ∘ (e(vw)·W_df + b₂))·W_fc )
//
// with twice as many factors as c has entries. The outputs are a linear function of
// the pooled o(v) = tanh(c(v)·W + b), which is half as wide as c.
//
// The paper sums over all other atoms w, and e is the radial bases of their distance.
// Here w runs over the neighbours, so the graph decides how far an atom sees.
func init() {
	architectures["dtnn"] = architecture{build: buildDTNN, defaults: func(c *Config) { c.Width, c.Dropout = 32, 0 }, readsEdges: true}
}

type dtnn struct {
	input  vertexInput
	cf     dense
	df     arcInput
	fc     tape.Parameter
	output dense
}

func buildDTNN(n *network) {
	factors := 2 * n.Width
	n.vertexWidth, n.rowFloats = (n.Width+1)/2, (n.Layers+1)*4*factors
	n.layers = &dtnn{
		input:  n.vertexInput("input", n.Width, 0.7),
		cf:     n.dense("cf", n.Width, factors, 1),
		df:     n.arcInput("df", factors, 0.7),
		fc:     n.matrix("fc", factors, n.Width, 1/max(1, n.MeanNeighbors[0])),
		output: n.dense("output", n.Width, n.vertexWidth, 0.7),
	}
	n.readout = pooling{n.MeanSets}
	n.setHead(n.vertexWidth, tape.Tanh)
}

func (d *dtnn) apply(p *pass, x *example) {
	c, a := d.input.value(p, x), p.arcs(x)
	ofArc := d.df.apply(p, tape.Identity, a, nil)
	for range p.Layers {
		factors := p.Sum(a.count, ofArc.Cols, p.ProductWithRows(ofArc, d.cf.apply(p, tape.Identity, c), a.heads.Index))
		v := p.Apply(tape.Tanh, a.count, c.Cols, p.Times(factors, d.fc))
		c = p.Sum(c.Rows, c.Cols, p.Plus(c), p.Gather(v, a.of))
	}
	p.addVertexFeatures(d.output.apply(p, tape.Tanh, c))
}
