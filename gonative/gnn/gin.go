package gnn

import (
	"fmt"
	"math"
	"slices"

	"lemango/gonative/internal/tape"
)

// GIN-0, of Xu, Hu, Leskovec and Jegelka, "How powerful are graph neural networks?" (2019):
//
//	h₀(v) = x(v)·W
//	h_k(v) = ReLU( ReLU( (h_{k−1}(v) + Σ_w h_{k−1}(w))·W₁ + b₁ )·W₂ + b₂ )
//
// Every h_k is pooled, and a linear head reads them all. Where edges carry anything,
// a neighbour sends ReLU(h(w) + e(vw)·W + b) instead, as in Hu et al. (2020).
//
// Batch normalisation would couple the graphs of a batch. In its place the sum is
// divided by a constant: one more than the training graphs' mean degree.
func init() {
	architectures["gin"] = architecture{
		build: buildGIN, defaults: func(c *Config) { c.Layers = 4 }, readsEdges: true, labelsByDegree: true,
	}
}

type gin struct {
	input  vertexInput
	layers []ginLayer
}

type ginLayer struct {
	edge          arcInput
	first, second dense
}

func buildGIN(n *network) {
	g := &gin{n.vertexInput("input", n.Width, 1), make([]ginLayer, n.Layers)}
	for k := range g.layers {
		layer, name := &g.layers[k], fmt.Sprint("layer", k)
		if n.Messages {
			layer.edge = n.arcInput(name+".edge", n.Width, 0.7)
		}
		layer.first = n.dense(name+".first", n.Width, n.Width, math.Sqrt2)
		layer.second = n.dense(name+".second", n.Width, n.Width, math.Sqrt2)
	}
	n.layers, n.readout = g, pooling{slices.Repeat(n.MeanSets, n.Layers+1)}
	n.vertexWidth, n.rowFloats = (n.Layers+1)*n.Width, (4*n.Layers+4)*n.Width
	n.setHead(n.vertexWidth, tape.ReLU)
}

func (g *gin) apply(p *pass, x *example) {
	h, a := g.input.value(p, x), p.arcs(x)
	scale := float32(1 / (1 + p.MeanNeighbors[0]))
	p.addVertexFeatures(h)
	for _, layer := range g.layers {
		neighbors := p.GatherScaled(h, x.vertices().local, scale)
		if p.Messages {
			neighbors = p.GatherScaled(layer.edge.apply(p, tape.ReLU, a, p.Gather(h, a.heads)), a.of, scale)
		}
		sum := p.Sum(h.Rows, h.Cols, p.Scaled(h, scale), neighbors)
		h = layer.second.apply(p, tape.ReLU, layer.first.apply(p, tape.ReLU, sum))
		p.addVertexFeatures(h)
	}
}
