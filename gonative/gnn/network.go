package gnn

import (
	"fmt"
	"math"

	"lemango/gonative/color"
	"lemango/gonative/internal/simd"
)

// Tensor names a matrix of parameters within [Model.Weights], stored row by row.
type Tensor struct {
	Name   string `json:"name"`
	Offset int    `json:"offset"`
	Rows   int    `json:"rows"`
	Cols   int    `json:"cols"`

	spread float64 // the standard deviation of its initial weights
	table  bool
}

// network is the layers of a model. Each order has a stack of convolutions,
// whose last features are pooled; the head reads those vectors side by side.
type network struct {
	*Config
	convs    [][]conv
	layers   head
	tensors  []Tensor
	size     int
	meanSets []float64

	weights    []float32
	transposed []float32 // each dense tensor, for the backward pass
	idle       idleThreads
}

func (n *network) add(name string, rows, cols int, spread float64, table bool) tensor {
	t := tensor{n.size, rows, cols}
	n.tensors = append(n.tensors, Tensor{name, t.offset, rows, cols, spread, table})
	n.size += aligned(rows * cols)
	return t
}

// layout places the model's parameters, and leaves the weights unset. Their
// order is part of the saved format.
func (m *Model) layout() *network {
	n, width := &network{Config: &m.Config, meanSets: m.MeanSets}, m.Width
	for i, k := range m.Orders {
		depth, inputs := m.SetLayers, 0
		if k == 1 {
			depth, inputs = m.Layers, m.Nodes.Dim()
		} else if m.lower(i) >= 0 {
			inputs = width
		}
		convs := make([]conv, depth)
		for j := range convs {
			c, prefix, types := &convs[j], fmt.Sprintf("order%d.layer%d.", k, j), 0
			if j == 0 {
				types = len(m.Types[i]) + 1
			}
			// project makes each term about as large as the layer's input, however many rows are summed.
			project := func(name string, summed float64) projection {
				return projection{
					n.add(prefix+name+".table", types, width, gain/summed, true),
					n.add(prefix+name, inputs, width, gain*fanIn(inputs)/summed, false),
				}
			}
			c.mean = k > 1 && m.Aggregation == "mean"
			local, global := 1.0, 1.0
			if !c.mean {
				local, global = max(1, m.MeanNeighbors[i]), max(1, math.Pow(m.MeanSets[i], 1/float64(k))*float64(k))
			}
			c.self, c.local, c.bias = project("self", 1), project("local", local), n.add(prefix+"bias", 1, width, 0, false)
			if k > 1 && m.Neighbors == "global" {
				c.global = new(project("global", global))
			}
			if k == 1 && m.Messages {
				c.message = &message{
					n.add(prefix+"message.table", len(m.Types[len(m.Orders)])+1, width, gain, true),
					n.add(prefix+"message", m.Edges.Dim(), width, gain*fanIn(m.Edges.Dim()), false),
					n.add(prefix+"message.bias", 1, width, 0, false),
					n.add(prefix+"message.out", width, width, gain*fanIn(width)/local, false),
				}
			}
			inputs = width
		}
		n.convs = append(n.convs, convs)
	}
	sizes := []int{len(m.Orders) * width, width, (width + 1) / 2, m.Outputs}
	for i := range n.layers {
		name := fmt.Sprintf("head%d", i)
		n.layers[i].w, n.layers[i].bias = n.add(name, sizes[i], sizes[i+1], fanIn(sizes[i]), false), n.add(name+".bias", 1, sizes[i+1], 0, false)
	}
	return n
}

// gain is about √½, so that a layer's two terms together start with unit
// variance. Smaller weights leave ELU nearly linear, and what only higher orders
// see then takes many times longer to learn.
const gain = 0.7

func fanIn(inputs int) float64 { return 1 / math.Sqrt(float64(max(1, inputs))) }

// initialize draws each weight uniformly around zero.
func (n *network) initialize() {
	n.weights = make([]float32, n.size)
	for _, t := range n.tensors {
		first := t.Offset
		if t.table {
			first += t.Cols // the row of unseen types
		}
		for i := first; i < t.Offset+t.Rows*t.Cols; i++ {
			n.weights[i] = float32((2*color.Uniform(color.Join(n.Seed, uint64(i))) - 1) * math.Sqrt(3) * t.spread)
		}
	}
}

func (n *network) transposeAll() {
	n.transposed = make([]float32, n.size)
	for _, t := range n.tensors {
		n.transpose(t)
	}
}

// transpose brings transposed up to date for one tensor.
func (n *network) transpose(t Tensor) {
	if t.table {
		return
	}
	from, to := n.weights[t.Offset:], n.transposed[t.Offset:]
	for j := range t.Cols {
		for i := range to[j*t.Rows:][:t.Rows] {
			to[j*t.Rows+i] = from[i*t.Cols+j]
		}
	}
}

// poolFactor returns what the sum over the sets of Orders[i] is multiplied by.
func (n *network) poolFactor(x *example, i int) float32 {
	switch n.Pooling {
	case "mean":
		return 1 / float32(max(1, x.levels[i].len()))
	case "scaled":
		return float32(1 / max(1, n.meanSets[i]))
	}
	return 1
}

// embed starts a graph, and returns its embedding. An order without sets gives zeros.
func (p *pass) embed(x *example) simd.Matrix {
	if p.top = 0; x.pooled != nil {
		return p.repeated(1, x.pooled)
	}
	z := p.zeros(len(p.convs), p.Width)
	for i, convs := range p.convs {
		l, input, lower := &x.levels[i], x.attributes, p.lower(i)
		if lower >= 0 {
			input = p.states[lower][len(p.states[lower])-1].y
		} else if p.Orders[i] > 1 {
			input = simd.NewMatrix(nil, l.len(), 0)
		}
		for j := range convs {
			s := &p.states[i][j]
			s.x, s.fromLower = input, j == 0 && lower >= 0
			convs[j].forward(p, x, l, s)
			input = s.y
		}
		p.addRows(simd.NewMatrix(z.Row(i), 1, p.Width), input, p.poolFactor(x, i))
	}
	return simd.NewMatrix(z.Data, 1, len(z.Data))
}

// embedBack follows embed, given the gradient at the embedding, which it overwrites.
func (p *pass) embedBack(x *example, dz []float32) {
	for i := range p.convs {
		row := dz[i*p.Width:][:p.Width]
		for j := range row {
			row[j] *= p.poolFactor(x, i)
		}
		p.slopes[i] = p.repeated(x.levels[i].len(), row)
	}
	for i := len(p.convs) - 1; i >= 0; i-- { // higher orders add to the slopes of lower ones
		dy := p.slopes[i]
		for j := len(p.convs[i]) - 1; j >= 0; j-- {
			var dx simd.Matrix
			if j > 0 {
				dx = p.zeros(dy.Rows, dy.Cols)
			} else if lower := p.lower(i); lower >= 0 {
				dx = p.slopes[lower]
			}
			p.convs[i][j].backward(p, x, &x.levels[i], &p.states[i][j], dy, dx)
			dy = dx
		}
	}
}

// scratchBytes bounds the memory that a pass takes for an example, with the stack's growth.
func (c *Config) scratchBytes(x *example) float64 {
	rows := x.work
	for _, l := range x.levels {
		rows += l.faceCount
	}
	return 4 * float64(rows) * float64(c.Width) * 2 * float64(2*max(c.Layers, c.SetLayers)+2)
}
