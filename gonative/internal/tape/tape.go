// Package tape differentiates the equations of neural networks, in float32.
//
// There is one operation: a matrix is an activation of a sum of terms. So
//
//	y = ELU( x·W₁ + Σ_{u ∈ N(v)} m(u) + b )
//
// is written
//
//	y := t.Layer(tape.ELU, n, b, t.Times(x, w1), t.Gather(m, neighbors))
//
// The [Tape] computes y at once and remembers how, and [Tape.Backward] then adds
// to the gradient of every parameter that took part. A sum takes a block of rows
// through all its terms, so a large matrix crosses memory once and not once a term.
//
// Everything that a tape hands out is reused after [Tape.Reset], so a graph no
// larger than an earlier one allocates nothing.
package tape

import (
	"slices"

	"lemango/gonative/internal/simd"
)

// Activation is a function of one number, applied to each entry.
type Activation struct {
	apply func(x []float32)
	back  func(slope, y []float32) // multiplies by the derivative where the result was y
}

// The activations.
var (
	Identity = Activation{}
	ELU      = Activation{simd.ELU, simd.ELUBack}
	ReLU     = Activation{simd.ReLU, simd.ReLUBack}
	Tanh     = Activation{simd.Tanh, simd.TanhBack}
	Sigmoid  = Activation{simd.Sigmoid, simd.SigmoidBack}
)

// Value is a matrix on a tape.
type Value struct {
	simd.Matrix
	slope    simd.Matrix // the gradient here; without data until something flows back
	constant bool

	activation Activation
	bias       Parameter
	terms      group
}

// Tape records one computation at a time. It serves one goroutine.
type Tape struct {
	// Gradient receives the parameters' gradients. While it is nil, Backward only finds the slopes of values.
	Gradient *Gradient

	weights *Weights
	idle    *IdleThreads
	memory
	values arena[Value]
	termArenas
}

// New returns a tape that reads these weights, and may borrow an idle thread for a large matrix.
func New(weights *Weights, idle *IdleThreads) *Tape { return &Tape{weights: weights, idle: idle} }

// Reset forgets the computation, and takes back all values, terms and scratch memory.
func (t *Tape) Reset() {
	t.memory.reset()
	t.values.reset()
	t.termArenas.reset()
}

func (t *Tape) newValue(m simd.Matrix) *Value {
	v := t.values.next()
	*v = Value{Matrix: m, terms: v.terms[:0]}
	return v
}

// Constant returns m as a value that needs no gradient.
func (t *Tape) Constant(m simd.Matrix) *Value {
	v := t.newValue(m)
	v.constant = true
	return v
}

// Variable returns m as a value whose [Tape.Slope] is wanted.
func (t *Tape) Variable(m simd.Matrix) *Value { return t.newValue(m) }

// Sum returns the sum of the terms. Here and below, a nil term adds nothing.
func (t *Tape) Sum(rows, cols int, terms ...Term) *Value {
	return t.Apply(Identity, rows, cols, terms...)
}

// Apply returns an activation of the sum of the terms.
func (t *Tape) Apply(activation Activation, rows, cols int, terms ...Term) *Value {
	return t.Layer(activation, rows, Parameter{Cols: cols}, terms...)
}

// Layer returns an activation of the sum of the terms and a bias, which is one row and gives the width.
func (t *Tape) Layer(activation Activation, rows int, bias Parameter, terms ...Term) *Value {
	v := t.newValue(t.Matrix(rows, bias.Cols))
	v.activation, v.bias, v.terms = activation, bias, v.terms.with(terms)
	t.forwardBlocks(v)
	return v
}

// forward computes the rows lo to hi-1 of v.
func (t *Tape) forward(v *Value, lo, hi int) {
	y := v.Slice(lo, hi)
	if v.bias.Empty() {
		clear(y.Data)
	} else {
		fill(y, t.weights.Of(v.bias).Data)
	}
	v.terms.forward(t, y, lo, hi)
	if v.activation.apply != nil {
		v.activation.apply(y.Data)
	}
}

// Discard gives up the numbers of a value without an activation, once all that
// read it are done. They must be terms that are linear in it and have no weights,
// such as [Tape.Gather], since the others need it again on the way back.
func (t *Tape) Discard(v *Value) {
	t.release(v.Data)
	v.Matrix = simd.Matrix{Rows: v.Rows, Cols: v.Cols}
}

// Slope returns the gradient at v: to be set for an output before
// [Tape.Backward], and to be read for a variable after it.
func (t *Tape) Slope(v *Value) simd.Matrix {
	if v.slope.Cols == 0 && !v.constant {
		v.slope = t.Zeros(v.Rows, v.Cols)
	}
	return v.slope
}

// Backward follows the computation back from the slopes that were set. It uses up all computed values.
func (t *Tape) Backward() {
	for _, v := range slices.Backward(t.values.inUse()) {
		if v.terms.empty() && v.bias.Empty() || len(v.slope.Data) == 0 {
			continue
		}
		v.terms.open(t)
		t.backwardBlocks(v)
		t.release(v.Data)
		t.release(v.slope.Data)
	}
}

// weightsBack takes the slope of the rows lo to hi-1 through the activation, and on to the parameters.
func (t *Tape) weightsBack(v *Value, lo, hi int) {
	dy := v.slope.Slice(lo, hi)
	if v.activation.back != nil {
		v.activation.back(dy.Data, v.Slice(lo, hi).Data)
	}
	if t.Gradient == nil {
		return
	}
	if !v.bias.Empty() {
		simd.Gather(t.Gradient.of(v.bias), dy, firstRows(dy.Rows), 1, false)
	}
	v.terms.weightsBack(t, dy, lo, hi)
}

// inputsBack follows weightsBack, and takes the slope on to the terms' inputs.
func (t *Tape) inputsBack(v *Value, lo, hi int) { v.terms.inputsBack(t, v.slope.Slice(lo, hi), lo, hi) }

// fill sets every row of m.
func fill(m simd.Matrix, row []float32) {
	for filled := copy(m.Data, row); filled < len(m.Data); {
		filled += copy(m.Data[filled:], m.Data[:min(filled, 16*len(row))])
	}
}

// Flat returns the numbers of a parameter as one row.
func (t *Tape) Flat(p Parameter) *Value {
	return t.Layer(Identity, 1, Parameter{Offset: p.Offset, Rows: 1, Cols: p.Rows * p.Cols})
}
