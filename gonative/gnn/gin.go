package gnn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
	"lemango/gonative/internal/tape"
)

// GIN-0, of Xu, Hu, Leskovec and Jegelka, "How powerful are graph neural networks?" (2019):
//
//	h₀(v) = x(v)·W
//	h_k(v) = ReLU( ReLU( (h_{k−1}(v) + Σ_w h_{k−1}(w))·W₁ + b₁ )·W₂ + b₂ )
//
// except that the first layer needs no W₁ after W. Every h_k is pooled, and a linear
// head reads them all. Where edges carry anything, a neighbour sends
// ReLU(h(w) + e(vw)·W + b) instead, as in Hu et al. (2020).
//
// Batch normalisation would couple the graphs of a batch. In its place the sum is divided
// by one more than the training graphs' mean degree, and the weights start as if it had
// been applied once; see [standardizeGIN].
func init() {
	architectures["gin"] = architecture{
		build: buildGIN, defaults: func(c *Config) { c.Layers = 4 }, prepare: prepareGIN, adapt: standardizeGIN,
		readsEdges: true, labelsByDegree: true,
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
		inputs := n.Width
		if k == 0 {
			inputs = 0
		}
		layer.first = n.dense(name+".first", inputs, n.Width, math.Sqrt2)
		layer.second = n.dense(name+".second", n.Width, n.Width, math.Sqrt2)
	}
	n.layers, n.readout = g, pooling{slices.Repeat(n.MeanSets, n.Layers+1)}
	n.vertexWidth, n.rowFloats = (n.Layers+1)*n.Width, (4*n.Layers+4)*n.Width
	n.setHead(n.vertexWidth, tape.ReLU)
}

func (g *gin) apply(p *pass, x *example) { g.until(p, x, nil) }

// until adds the features. If it meets the dense layer last, it stops, and returns what that gives before its ReLU.
func (g *gin) until(p *pass, x *example, last *dense) *tape.Value {
	h, a, rounds := g.input.value(p, x), p.arcs(x), x.prepared.([]colorClasses)
	scale := float32(1 / (1 + p.MeanNeighbors[0]))
	p.addVertexFeatures(h)
	for k := range g.layers {
		layer := &g.layers[k]
		classes, rows := &rounds[k], rounds[k].members.Len()
		sum := p.GatherScaled(h, classes.closed, scale)
		if p.Messages {
			sum = p.All(p.Scaled(h, scale), p.GatherScaled(layer.edge.apply(p, tape.ReLU, a, p.Gather(h, a.heads)), a.of, scale))
		}
		if k > 0 {
			sum = p.Times(p.Sum(rows, h.Cols, sum), layer.first.w)
		}
		if last == &layer.first {
			return p.Layer(tape.Identity, rows, last.bias, sum)
		}
		hidden := p.Layer(tape.ReLU, rows, layer.first.bias, sum)
		if last == &layer.second {
			return last.apply(p, tape.Identity, hidden)
		}
		h = layer.second.apply(p, tape.ReLU, hidden)
		p.features = append(p.features, feature{h, classes.members, classes.classOf})
	}
	return nil
}

// standardizeGIN shifts and scales each dense layer in turn, so that its units start with
// mean 0 and deviation 1 on a sample. Otherwise all vertices look much alike after a few
// layers, and the network learns rare labels by heart before it learns any structure.
func standardizeGIN(ctx context.Context, p *pass, sample []*example) {
	g := p.layers.(*gin)
	for k := 0; k < len(g.layers) && ctx.Err() == nil; k++ {
		for _, d := range []*dense{&g.layers[k].first, &g.layers[k].second} {
			units := graph.Attributes{Dim: p.Width}
			for _, x := range sample {
				p.Reset()
				p.features = p.features[:0]
				values := g.until(p, x, d)
				for _, value := range values.Slice(0, min(values.Rows, 256)).Data {
					units.Data = append(units.Data, float64(value))
				}
			}
			s, w, bias := graph.Standardize(units), p.weights.Of(d.w), p.weights.Of(d.bias).Data
			for j := range s.Dim() {
				scale := 1.0
				if !d.w.Empty() {
					scale = 1 / max(s.Deviation[j], 0.25) // a unit that hardly varies here may do so on other graphs
				}
				for i := range w.Rows {
					w.Row(i)[j] *= float32(scale)
				}
				bias[j] = float32(-scale * s.Mean[j])
			}
		}
	}
}

// colorClasses divides the vertices by their colour in one round of 1-WL. Vertices of one
// colour get the same features in that layer (Theorem 4.2.1), so a class needs one row.
type colorClasses struct {
	classOf []int32
	members simd.Lists
	closed  simd.Lists // the rows in the layer before of a member and of its neighbours
}

// prepareGIN returns the classes for each layer. Colours know nothing of real
// numbers, so with attributes, or with edges that carry anything, each vertex is alone.
func prepareGIN(e *encoder, g *graph.Graph) any {
	rowOf := make([]int32, g.N)
	for v := range rowOf {
		rowOf[v] = int32(v)
	}
	if e.Messages || e.Nodes.Dim() > 0 {
		return slices.Repeat([]colorClasses{classesOf(g, rowOf, g.N, rowOf)}, e.Layers)
	}
	rounds := make([]colorClasses, e.Layers)
	e.wl.Start(g)
	for k := range rounds {
		e.wl.Step()
		colors := e.typed(e.wl.Colors)
		rounds[k] = classesOf(g, colors.types, len(colors.distinct), rowOf)
		rowOf = colors.types
	}
	return rounds
}

func classesOf(g *graph.Graph, classOf []int32, count int, rowBefore []int32) colorClasses {
	var scratch tape.Tape
	c := colorClasses{classOf, scratch.Inverse(scratch.Singles(classOf), count), simd.Lists{Start: make([]int32, count+1)}}
	for class := range count {
		v := c.members.Of(class)[0]
		c.closed.Index = append(c.closed.Index, rowBefore[v])
		for _, w := range g.Neighbors(int(v)) {
			c.closed.Index = append(c.closed.Index, rowBefore[w])
		}
		c.closed.Start[class+1] = int32(len(c.closed.Index))
	}
	return c
}
