package simd

// Matrix is a view of float32 numbers: entry (i, j) is Data[i·Down + j·Across].
type Matrix struct {
	Data         []float32
	Rows, Cols   int
	Down, Across int
}

// NewMatrix views data as rows of cols numbers.
func NewMatrix(data []float32, rows, cols int) Matrix {
	return Matrix{data[:rows*cols], rows, cols, cols, 1}
}

// T returns the transposed view.
func (m Matrix) T() Matrix { return Matrix{m.Data, m.Cols, m.Rows, m.Across, m.Down} }

// Row returns row i of a matrix that [NewMatrix] made.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Down:][:m.Cols] }

// Slice returns the rows lo to hi-1 of a matrix that [NewMatrix] made. That of the zero Matrix has no columns.
func (m Matrix) Slice(lo, hi int) Matrix { return NewMatrix(m.Data[lo*m.Down:], hi-lo, m.Cols) }

// check panics unless the view lies within its data.
func (m Matrix) check() { _ = m.Data[(m.Rows-1)*m.Down+(m.Cols-1)*m.Across] }

// MulAdd adds a·b to c. Only a may be other than [NewMatrix] makes it.
func MulAdd(c, a, b Matrix) {
	if c.Rows != a.Rows || c.Cols != b.Cols || a.Cols != b.Rows {
		panic("simd: the shapes of a product do not agree")
	}
	if c.Rows > 0 && c.Cols > 0 && a.Cols > 0 {
		a.check()
		b.check()
		c.check()
		mulAddPlain(c, a, b, mulAdd(c, a, b))
	}
}

// mulAddPlain computes the columns from first on.
func mulAddPlain(c, a, b Matrix, first int) {
	if c.Cols-first < Lanes {
		mulAddNarrow(c, a, b, first)
		return
	}
	for i := range c.Rows {
		out := c.Row(i)[first:]
		for k := range a.Cols {
			x := a.Data[i*a.Down+k*a.Across]
			for j, y := range b.Row(k)[first:][:len(out)] {
				out[j] += x * y
			}
		}
	}
}

// mulAddNarrow takes an entry at a time, since the rows are too short for a loop.
func mulAddNarrow(c, a, b Matrix, first int) {
	for j := first; j < c.Cols; j++ {
		for i := range c.Rows {
			var sum float32
			for k := range a.Cols {
				sum += a.Data[i*a.Down+k*a.Across] * b.Data[k*b.Down+j]
			}
			c.Data[i*c.Down+j] += sum
		}
	}
}

// Transpose32 sets dst to the transpose of src. [NewMatrix] made both.
func Transpose32(dst, src Matrix) {
	rows, cols := transpose32(dst, src)
	for j := range src.Cols {
		column, first := dst.Row(j), 0
		if j < cols {
			first = rows
		}
		for i := first; i < len(column); i++ {
			column[i] = src.Data[i*src.Down+j]
		}
	}
}

// Lists gives each row i of one matrix the rows Index[Start[i]:Start[i+1]] of another.
type Lists struct{ Start, Index []int32 }

// Len returns the number of lists.
func (l Lists) Len() int { return max(0, len(l.Start)-1) }

// Slice returns the lists lo to hi-1.
func (l Lists) Slice(lo, hi int) Lists { return Lists{l.Start[lo : hi+1], l.Index} }

// Of returns list i.
func (l Lists) Of(i int) []int32 { return l.Index[l.Start[i]:l.Start[i+1]] }

// Gather adds to row i of dst factor times the sum, or the mean, of the rows of
// src in list i. The caller vouches for the indices.
func Gather(dst, src Matrix, l Lists, factor float32, mean bool) {
	if len(l.Index) > 0 {
		movePlain(false, dst, src, l, factor, mean, move(false, dst, src, l, factor, mean))
	}
}

// Spread is the adjoint of [Gather]: it adds factor times row i of src, for a
// mean divided by the length of list i, to the rows of dst in that list.
func Spread(dst, src Matrix, l Lists, factor float32, mean bool) {
	if len(l.Index) > 0 {
		movePlain(true, src, dst, l, factor, mean, move(true, src, dst, l, factor, mean))
	}
}

// movePlain gathers into own, or spreads from it, in the columns from first on.
func movePlain(spread bool, own, listed Matrix, l Lists, factor float32, mean bool, first int) {
	for i := 0; i < l.Len() && first < own.Cols; i++ {
		scale := factor
		if mean {
			scale /= float32(len(l.Of(i)))
		}
		for _, other := range l.Of(i) {
			dst, src := own.Row(i)[first:], listed.Row(int(other))[first:]
			if spread {
				dst, src = src, dst
			}
			for j, x := range src[:len(dst)] {
				dst[j] += scale * x
			}
		}
	}
}

// GatherProduct adds a[i] ∘ b[rows[i]] to each row i of dst. The caller vouches for the indices.
func GatherProduct(dst, a, b Matrix, rows []int32) {
	for i := productOfRows(false, dst, a, b, rows); i < len(rows); i++ {
		AddProduct(dst.Row(i), a.Row(i), b.Row(int(rows[i])))
	}
}

// SpreadProduct adds each a[i] ∘ b[i] to row rows[i] of dst.
func SpreadProduct(dst, a, b Matrix, rows []int32) {
	for i := productOfRows(true, dst, a, b, rows); i < len(rows); i++ {
		AddProduct(dst.Row(int(rows[i])), a.Row(i), b.Row(i))
	}
}
