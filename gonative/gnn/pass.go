package gnn

import (
	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// tensor is a matrix of parameters, as a place in the flat vector of all of them.
type tensor struct{ offset, rows, cols int }

func (t tensor) in(flat []float32) simd.Matrix {
	return simd.NewMatrix(flat[t.offset:], t.rows, t.cols)
}

// aligned rounds a number of floats up to whole cache lines.
func aligned(n int) int { return (n + 15) &^ 15 }

// gradientChunk is the number of parameters that share a flag in [gradient].
const gradientChunk = 1024

// gradient is laid out like the weights. A graph meets few of the types, so
// flags say which chunks have been written to.
type gradient struct {
	values  []float32
	touched []bool
}

func newGradient(size int) *gradient {
	return &gradient{make([]float32, size), make([]bool, size/gradientChunk+1)}
}

// of returns the gradient of a dense tensor.
func (g *gradient) of(t tensor) simd.Matrix {
	for c := t.offset / gradientChunk; c*gradientChunk < t.offset+t.rows*t.cols; c++ {
		g.touched[c] = true
	}
	return t.in(g.values)
}

// ofRows returns the gradient of a table, of which only these rows will be written to.
func (g *gradient) ofRows(t tensor, rows []int32) simd.Matrix {
	for _, row := range rows {
		first := t.offset + int(row)*t.cols
		for c := first / gradientChunk; c*gradientChunk < first+t.cols; c++ {
			g.touched[c] = true
		}
	}
	return t.in(g.values)
}

// pass takes one graph at a time through the network. Its
// matrices are cut from one stack, so a graph no larger than an earlier one
// allocates nothing.
type pass struct {
	*network
	gradient *gradient

	stack []float32
	top   int
	ramp  []int32 // 0, 1, 2, …
	unit  [2]float32

	states [][]convState // by order and layer
	slopes []simd.Matrix // by order: the loss's gradient at its last layer
	head   headState
}

func (n *network) newPass() *pass {
	p := &pass{network: n, slopes: make([]simd.Matrix, len(n.convs))}
	for _, convs := range n.convs {
		p.states = append(p.states, make([]convState, len(convs)))
	}
	return p
}

// matrix returns a matrix of unspecified numbers. Those cut before a growth keep the old stack.
func (p *pass) matrix(rows, cols int) simd.Matrix {
	size := aligned(rows * cols)
	if p.top += size; p.top > len(p.stack) {
		p.stack = run.Make[float32](p.top + p.top/2)
	}
	return simd.NewMatrix(p.stack[p.top-size:], rows, cols)
}

func (p *pass) zeros(rows, cols int) simd.Matrix {
	m := p.matrix(rows, cols)
	clear(m.Data)
	return m
}

// repeated returns a matrix whose every row is row.
func (p *pass) repeated(rows int, row []float32) simd.Matrix {
	m := p.matrix(rows, len(row))
	fill(m, row)
	return m
}

func fill(m simd.Matrix, row []float32) {
	for filled := copy(m.Data, row); filled < len(m.Data); {
		filled += copy(m.Data[filled:], m.Data[:min(filled, 16*len(row))])
	}
}

// upTo returns 0, 1, …, n-1.
func (p *pass) upTo(n int) []int32 {
	for len(p.ramp) < n {
		p.ramp = append(p.ramp, int32(len(p.ramp)))
	}
	return p.ramp[:n]
}

// singles returns the lists that each hold one of rows.
func (p *pass) singles(rows []int32) simd.Lists {
	return simd.Lists{Start: p.upTo(len(rows) + 1), Index: rows}
}

// addRows adds factor times the sum of the rows of m to the single row of dst.
func (p *pass) addRows(dst, m simd.Matrix, factor float32) {
	p.unit[0] = factor
	simd.MulAdd(dst, simd.Matrix{Data: p.unit[:], Rows: 1, Cols: m.Rows}, m)
}

// multiply adds x·W to y.
func (p *pass) multiply(y, x simd.Matrix, w tensor) { simd.MulAdd(y, x, w.in(p.weights)) }

// multiplyBack adds xᵀ·dy to the gradient of W and, if dx has room, dy·Wᵀ to dx.
func (p *pass) multiplyBack(dy, x, dx simd.Matrix, w tensor) {
	p.weightsBack(dy, x, w)
	p.inputsBack(dy, dx, w)
}

func (p *pass) weightsBack(dy, x simd.Matrix, w tensor) { simd.MulAdd(p.gradient.of(w), x.T(), dy) }

func (p *pass) inputsBack(dy, dx simd.Matrix, w tensor) {
	if len(dx.Data) > 0 {
		simd.MulAdd(dx, dy, tensor{w.offset, w.cols, w.rows}.in(p.transposed))
	}
}

// lookup adds to each row of y the row of a table that its type names.
func (p *pass) lookup(y simd.Matrix, table tensor, types []int32) {
	simd.Gather(y, table.in(p.weights), p.singles(types), 1, false)
}

func (p *pass) lookupBack(dy simd.Matrix, table tensor, types []int32) {
	simd.Spread(p.gradient.ofRows(table, types), dy, p.singles(types), 1, false)
}
