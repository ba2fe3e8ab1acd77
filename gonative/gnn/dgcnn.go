package gnn

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
	"lemango/gonative/internal/tape"
)

// DGCNN, of Zhang, Cui, Neumann and Chen, "An end-to-end deep learning architecture
// for graph classification" (2018). With Ã = A + I and its degrees D̃,
//
//	Z₀ = X,   Z_{t+1} = tanh( D̃⁻¹·Ã·Z_t·W_t )
//
// where the last layer has one channel. SortPooling orders the vertices by that
// channel, downwards, and keeps k rows of all the Z side by side, padded with zeros.
// Then follow 16 filters over each row, the maximum of each two, 32 filters over
// windows of five, and a dense layer of 128.
//
// As in the authors' program, k is the size that 60% of the training graphs do not
// exceed. Ties are broken by [encoder.ranks].
func init() {
	architectures["dgcnn"] = architecture{
		build: buildDGCNN, defaults: func(c *Config) { c.Width, c.Layers = 32, 4 },
		measure: measureDGCNN, prepare: prepareDGCNN, labelsByDegree: true,
	}
}

type dgcnn struct {
	input  vertexInput
	layers []tape.Parameter // after the first

	rowFilters []tape.Parameter // the first convolution, in a part per layer
	rowBias    tape.Parameter
	windows    convolution
}

// dgcnnGraph is a graph's Ã, and the ranks of its vertices.
type dgcnnGraph struct {
	closed simd.Lists
	ranks  []int32
}

func measureDGCNN(m *Model, graphs *graph.Collection) {
	sizes := make([]int, graphs.Len())
	for i := range sizes {
		sizes[i], _ = graphs.Size(i)
	}
	slices.Sort(sizes)
	m.Sequence = max(minSequence, sizes[(6*len(sizes)+9)/10-1])
}

func prepareDGCNN(e *encoder, g *graph.Graph) any {
	closed := simd.Lists{Start: make([]int32, g.N+1), Index: make([]int32, 0, g.N+len(g.Head))}
	for v := range g.N {
		closed.Index = append(append(closed.Index, int32(v)), g.Neighbors(v)...)
		closed.Start[v+1] = int32(len(closed.Index))
	}
	return &dgcnnGraph{closed, e.ranks(g, e.Layers)}
}

func buildDGCNN(n *network) {
	channels := append(slices.Repeat([]int{n.Width}, n.Layers-1), 1)
	d := &dgcnn{input: n.vertexInput("layer0", channels[0], 0.7)}
	for t := 1; t < n.Layers; t++ {
		d.layers = append(d.layers, n.matrix(fmt.Sprint("layer", t), channels[t-1], channels[t], 1))
	}
	n.vertexWidth, n.rowFloats = (n.Layers-1)*n.Width+1, (2*n.Layers+4)*n.Width+32
	for t, width := range channels {
		d.rowFilters = append(d.rowFilters, n.matrix(fmt.Sprint("rows", t), width, 16, math.Sqrt(2*float64(width)/float64(n.vertexWidth))))
	}
	d.rowBias, d.windows = n.bias("rows", 16), n.convolution("windows", 5, 16, 32)
	n.layers, n.readout = d, d
	n.setHead(32*d.windows.windows(max(minSequence, n.Sequence)/2), tape.ReLU, 128)
}

func (d *dgcnn) apply(p *pass, x *example) {
	closed := x.prepared.(*dgcnnGraph).closed
	spread := func(zw *tape.Value) *tape.Value {
		z := p.Apply(tape.Tanh, zw.Rows, zw.Cols, p.GatherMean(zw, closed))
		p.addVertexFeatures(z)
		return z
	}
	z := spread(d.input.value(p, x))
	for _, w := range d.layers {
		z = spread(p.Sum(z.Rows, w.Cols, p.Times(z, w)))
	}
}

func (d *dgcnn) embed(p *pass, x *example, features []feature) *tape.Value {
	k, last := max(minSequence, p.Sequence), features[len(features)-1]
	kept := sortedVertices(p, last.Data, x.prepared.(*dgcnnGraph).ranks)[:min(k, last.Rows)]
	var filters tape.Term
	for t, z := range features {
		filters = p.All(filters, p.Times(z.Value, d.rowFilters[t]))
	}
	filtered := p.Sum(last.Rows, d.rowBias.Cols, filters)
	rows := p.Layer(tape.ReLU, k, d.rowBias, p.Gather(filtered, p.Padded(kept, k)))
	return d.windows.flat(p, p.maxOfPairs(rows))
}

// sortedVertices orders the vertices by falling key. Keys that differ only as much
// as rounding does, which follows the vertices' numbers, are ordered by rank.
func sortedVertices(p *pass, keys []float32, ranks []int32) []int32 {
	const rounding = 1e-6
	order := p.Ints(len(keys))
	copy(order, p.UpTo(len(keys)))
	slices.SortFunc(order, func(u, v int32) int { return cmp.Compare(keys[v], keys[u]) })
	for first, end := 0, 1; first < len(order); first, end = end, end+1 {
		for end < len(order) && keys[order[end-1]]-keys[order[end]] <= rounding {
			end++
		}
		slices.SortFunc(order[first:end], func(u, v int32) int { return cmp.Compare(ranks[u], ranks[v]) })
	}
	return order
}
