package gnn

import (
	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
	"lemango/gonative/internal/tape"
)

// DCNN, of Atwood and Towsley, "Diffusion-convolutional neural networks" (2016).
// With the transition matrix P of a random walk on n vertices, hop j and input f,
//
//	Z[f, j] = tanh( W[f, j] · (1ᵀ·P^j·X)[f] / n ),   j = 0, …, Layers
//
// and a linear head reads Z. No weight comes before the diffusion, so the features
// of the vertices are U[v, j] = (1ᵀ·P^j)[v] / n, found once, and Z = tanh(W ∘ Xᵀ·U).
func init() {
	architectures["dcnn"] = architecture{
		build: buildDCNN, defaults: func(c *Config) { c.Layers, c.Rate, c.Dropout = 5, 0.02, 0 },
		prepare: prepareDCNN, labelsByDegree: true,
	}
}

// dcnn is W, in its rows for the attributes and for the labels.
type dcnn struct{ attributes, labels tape.Parameter }

// prepareDCNN returns U. A walk ends at a vertex without neighbours.
func prepareDCNN(e *encoder, g *graph.Graph) any {
	hops := e.Layers + 1
	u := simd.NewMatrix(make([]float32, g.N*hops), g.N, hops)
	for v := range g.N {
		u.Row(v)[0] = 1 / float32(g.N)
	}
	for j := 1; j < hops; j++ {
		for v := range g.N {
			for _, w := range g.Neighbors(v) {
				u.Row(int(w))[j] += u.Row(v)[j-1] / float32(g.Degree(v))
			}
		}
	}
	return &u
}

func buildDCNN(n *network) {
	hops := n.Layers + 1
	d := &dcnn{n.add("diffusion", n.Nodes.Dim(), hops, 1, false), n.table("diffusion", 0, hops, 1)}
	n.layers, n.readout = d, d
	n.vertexWidth, n.rowFloats = hops, 2*hops
	n.setHead((d.attributes.Rows+d.labels.Rows)*hops, tape.ReLU)
}

func (*dcnn) apply(p *pass, x *example) { p.addVertexFeatures(p.Constant(*x.prepared.(*simd.Matrix))) }

func (d *dcnn) embed(p *pass, x *example, features []feature) *tape.Value {
	u := features[0].Value
	// z returns tanh(W ∘ diffused) as one row.
	z := func(w tape.Parameter, diffused *tape.Value) *tape.Value {
		return p.Apply(tape.Tanh, 1, diffused.Cols, p.Product(p.Flat(w), diffused))
	}
	byLabel := p.Sum(d.labels.Rows, u.Cols, p.Gather(u, p.Inverse(p.Singles(x.vertices().types), d.labels.Rows)))
	labels := z(d.labels, p.Sum(1, byLabel.Rows*u.Cols, p.Plus(byLabel)))
	if d.attributes.Empty() {
		return labels
	}
	diffused := p.Sum(1, d.attributes.Rows*u.Cols, p.Outer(p.Constant(x.attributes), u, p.Whole(p.UpTo(u.Rows)).Start))
	return p.Beside(z(d.attributes, diffused), labels)
}
