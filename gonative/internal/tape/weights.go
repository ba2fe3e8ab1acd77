package tape

import "lemango/gonative/internal/simd"

// Parameter is a matrix of weights, as a place in the flat vector of all of them.
type Parameter struct {
	Offset int `json:"offset"`
	Rows   int `json:"rows"`
	Cols   int `json:"cols"`
}

// Empty reports whether p has no weights. Its terms are then nil.
func (p Parameter) Empty() bool { return p.Rows == 0 || p.Cols == 0 }

// End returns the offset after its last weight.
func (p Parameter) End() int { return p.Offset + p.Rows*p.Cols }

// Next returns the offset for a parameter that follows p, at the start of a cache line.
func (p Parameter) Next() int { return aligned(p.End()) }

func (p Parameter) in(flat []float32) simd.Matrix {
	return simd.NewMatrix(flat[p.Offset:], p.Rows, p.Cols)
}

// Weights holds all parameters.
type Weights struct {
	Values     []float32
	transposed []float32
}

// Of returns the numbers of a parameter.
func (w *Weights) Of(p Parameter) simd.Matrix { return p.in(w.Values) }

// Transpose prepares [Tape.Backward] to go through a product with p, and must
// follow every change to it. Only the first call must not run beside another.
func (w *Weights) Transpose(p Parameter) {
	if w.transposed == nil {
		w.transposed = make([]float32, len(w.Values))
	}
	simd.Transpose32(w.transposeOf(p), w.Of(p))
}

func (w *Weights) transposeOf(p Parameter) simd.Matrix {
	return simd.NewMatrix(w.transposed[p.Offset:], p.Cols, p.Rows)
}

// gradientChunk is the number of weights that share a flag in [Gradient].
const gradientChunk = 1024

// Gradient is laid out like the weights. A graph meets few rows of a large
// table, so flags say which chunks have been written to.
type Gradient struct {
	Values  []float32
	touched []bool
}

// NewGradient returns a gradient of zeros.
func NewGradient(size int) *Gradient {
	return &Gradient{make([]float32, size), make([]bool, size/gradientChunk+1)}
}

// Drain moves the entries lo to hi-1 onto those of sum.
func (g *Gradient) Drain(sum []float32, lo, hi int) {
	for lo < hi {
		chunk := lo / gradientChunk
		end := min(hi, (chunk+1)*gradientChunk)
		if g.touched[chunk] {
			simd.Drain(sum[lo:end], g.Values[lo:end])
		}
		lo = end
	}
}

// Forget notes that all entries have been drained.
func (g *Gradient) Forget() { clear(g.touched) }

func (g *Gradient) touch(lo, hi int) {
	for c := lo / gradientChunk; c*gradientChunk < hi; c++ {
		g.touched[c] = true
	}
}

func (g *Gradient) of(p Parameter) simd.Matrix {
	g.touch(p.Offset, p.End())
	return p.in(g.Values)
}

// ofRows returns the gradient of a table, of which only these rows will be written to.
func (g *Gradient) ofRows(p Parameter, rows []int32) simd.Matrix {
	if p.Rows*p.Cols <= gradientChunk {
		return g.of(p)
	}
	for _, row := range rows {
		first := p.Offset + int(row)*p.Cols
		g.touch(first, first+p.Cols)
	}
	return p.in(g.Values)
}
