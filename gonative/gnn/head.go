package gnn

import (
	"fmt"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/internal/tape"
)

// head turns a graph's embedding z and its descriptors d into its outputs. With two hidden layers it is
//
//	σ( dropout( σ(z·W₀ + d·W_d + b₀) )·W₁ + b₁ )·W₂ + b₂
//
// and with none, dropout(z)·W₀ + b₀.
type head struct {
	layers      []dense
	descriptors tape.Parameter
	activation  tape.Activation
	firstTensor int
}

// setHead adds the last of the network's parameters. Descriptors get a hidden
// layer in any case, so that their effect can depend on the graph.
func (n *network) setHead(embedding int, activation tape.Activation, hidden ...int) {
	if len(hidden) == 0 && n.Descriptors.Dim() > 0 {
		hidden = []int{n.Width}
	}
	n.head = head{activation: activation, firstTensor: len(n.tensors)}
	sizes := slices.Concat([]int{embedding}, hidden, []int{n.Outputs})
	for i, inputs := range sizes[:len(sizes)-1] {
		n.head.layers = append(n.head.layers, n.dense(fmt.Sprint("head", i), inputs, sizes[i+1], 1))
	}
	n.head.descriptors = n.matrix("head0.descriptors", n.Descriptors.Dim(), sizes[1], 0.7)
}

func (h *head) apply(p *pass, x *example, z *tape.Value, drop dropout) *tape.Value {
	first, last := h.layers[0], len(h.layers)-1
	if last == 0 {
		return first.apply(p, tape.Identity, drop.apply(p, z))
	}
	z = p.Layer(h.activation, 1, first.bias, p.Times(z, first.w), p.Times(p.Constant(x.descriptors), h.descriptors))
	z = drop.apply(p, z)
	for _, layer := range h.layers[1:last] {
		z = layer.apply(p, h.activation, z)
	}
	return h.layers[last].apply(p, tape.Identity, z)
}

// dropout zeroes a share of the units of one row, as the seed decides, and scales up the rest.
type dropout struct {
	share float64
	seed  uint64
}

func (d dropout) apply(p *pass, z *tape.Value) *tape.Value {
	if d.share == 0 {
		return z
	}
	mask, scale := p.Matrix(1, z.Cols), float32(1/(1-d.share))
	for j := range mask.Data {
		var keep uint32
		if color.Uniform(color.Join(d.seed, uint64(j))) >= d.share {
			keep = 1
		}
		mask.Data[j] = scale * float32(keep)
	}
	return p.Sum(1, z.Cols, p.Product(z, p.Constant(mask)))
}

// pooling is the readout that puts the sums of the features' rows side by side.
// A matrix without rows gives zeros.
type pooling struct {
	meanRows []float64 // of each matrix, over the training graphs
}

func (r pooling) embed(p *pass, _ *example, features []feature) *tape.Value {
	var room [16]*tape.Value
	sums := room[:0]
	for i, f := range features {
		divisor := 1.0
		switch p.Pooling {
		case "mean":
			divisor = float64(len(f.pooled))
		case "scaled":
			divisor = r.meanRows[i]
		}
		sums = append(sums, p.Sum(1, f.Cols, p.GatherScaled(f.Value, p.Whole(f.pooled), float32(1/max(1, divisor)))))
	}
	return p.Beside(sums...)
}
