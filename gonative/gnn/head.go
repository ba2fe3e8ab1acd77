package gnn

import (
	"math"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/internal/simd"
)

// head turns a graph's embedding z into its outputs (§4.5.3):
//
//	ELU( dropout( ELU(z·W₁ + b₁) )·W₂ + b₂ )·W₃ + b₃
type head [3]struct{ w, bias tensor }

type headState struct {
	inputs [3]simd.Matrix
	hidden simd.Matrix // the first layer's output before dropout
	mask   simd.Matrix
}

// forward drops units with that probability, as seed decides.
func (h *head) forward(p *pass, z simd.Matrix, dropout float64, seed uint64) simd.Matrix {
	s := &p.head
	for i, layer := range h {
		s.inputs[i], z = z, p.repeated(1, layer.bias.in(p.weights).Data)
		if p.multiply(z, s.inputs[i], layer.w); i < 2 {
			simd.ELU(z.Data)
		}
		if i > 0 {
			continue
		}
		s.hidden, s.mask = p.repeated(1, z.Data), p.zeros(1, z.Cols)
		for j := range z.Data {
			if color.Uniform(color.Join(seed, uint64(j))) >= dropout {
				s.mask.Data[j] = float32(1 / (1 - dropout))
			}
			z.Data[j] *= s.mask.Data[j]
		}
	}
	return z
}

// backward returns the gradient at the embedding, given that at the outputs.
func (h *head) backward(p *pass, d simd.Matrix) simd.Matrix {
	s := &p.head
	for i := len(h) - 1; i >= 0; i-- {
		switch i {
		case 1:
			simd.ELUBack(d.Data, s.inputs[2].Data)
		case 0:
			for j, keep := range s.mask.Data {
				d.Data[j] *= keep
			}
			simd.ELUBack(d.Data, s.hidden.Data)
		}
		before := p.zeros(1, s.inputs[i].Cols)
		p.addRows(p.gradient.of(h[i].bias), d, 1)
		p.multiplyBack(d, s.inputs[i], before, h[i].w)
		d = before
	}
	return d
}

// crossEntropy returns −log softmax(y)[class], and replaces y by factor times its gradient.
func crossEntropy(y []float32, class int, factor float64) float64 {
	total := logSumExp(y)
	loss := total - float64(y[class])
	for j, x := range y {
		slope := math.Exp(float64(x) - total)
		if j == class {
			slope--
		}
		if y[j] = 0; math.Abs(slope) > 1e-12 { // anything less would only breed subnormal numbers
			y[j] = float32(factor * slope)
		}
	}
	return loss
}

func logSumExp(y []float32) float64 {
	most, sum := float64(slices.Max(y)), 0.0
	for _, x := range y {
		sum += math.Exp(float64(x) - most)
	}
	return most + math.Log(sum)
}

// regressionError returns the mean of |y − target| or of its square, and replaces y by factor times its gradient.
func regressionError(y []float32, target []float64, absolute bool, factor float64) (loss float64) {
	for j, t := range target {
		miss := float64(y[j]) - t
		value, slope := miss*miss, 2*miss
		if absolute {
			value, slope = math.Abs(miss), math.Copysign(1, miss)
		}
		loss += value / float64(len(y))
		y[j] = float32(factor * slope / float64(len(y)))
	}
	return loss
}
