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
	if c.Cols == 1 && a.Down == 1 && a.Across == a.Rows { // a is a transpose, and the transposed product has long rows
		c, a, b = NewMatrix(c.Data, 1, c.Rows), b.T(), a.T()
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
	rows, depth := c.Rows&^1, a.Cols&^3
	for i := 0; i < rows; i += 2 {
		upper, lower := c.Row(i)[first:], c.Row(i + 1)[first:]
		for k := 0; k < depth; k += 4 {
			mulAdd2x4(upper, lower, a.Data[i*a.Down+k*a.Across:], a.Down, a.Across, b.Data[k*b.Down+first:], b.Down)
		}
	}
	for i := range c.Rows {
		if i == rows {
			depth = 0
		}
		for k := depth; k < a.Cols; k++ {
			addScaledPlain(c.Row(i)[first:], b.Row(k)[first:], a.Data[i*a.Down+k*a.Across])
		}
	}
}

// mulAdd2x4 adds a block of 2 by 4 entries of a, times four rows of b, to two rows. The block stays
// in registers, and so each number that is loaded serves two or four products.
func mulAdd2x4(upper, lower, a []float32, aDown, aAcross int, b []float32, bDown int) {
	u0, u1, u2, u3 := a[0], a[aAcross], a[2*aAcross], a[3*aAcross]
	a = a[aDown:]
	l0, l1, l2, l3 := a[0], a[aAcross], a[2*aAcross], a[3*aAcross]
	n := len(upper)
	lower = lower[:n]
	b0, b1, b2, b3 := b[:n], b[bDown:][:n], b[2*bDown:][:n], b[3*bDown:][:n]
	for j := range upper {
		y0, y1, y2, y3 := b0[j], b1[j], b2[j], b3[j]
		upper[j] = upper[j] + u0*y0 + u1*y1 + u2*y2 + u3*y3
		lower[j] = lower[j] + l0*y0 + l1*y1 + l2*y2 + l3*y3
	}
}

// mulAddNarrow goes down the columns, since the rows are too short for a loop.
// It takes four entries at a time, whose sums need not wait for each other.
func mulAddNarrow(c, a, b Matrix, first int) {
	for j := first; j < c.Cols; j++ {
		i := 0
		for ; i+4 <= c.Rows; i += 4 {
			s0, s1, s2, s3 := fourDots(a.Data[i*a.Down:], a.Down, a.Across, b.Data[j:], b.Down, a.Cols)
			out := c.Data[i*c.Down+j:]
			out[0] += s0
			out[c.Down] += s1
			out[2*c.Down] += s2
			out[3*c.Down] += s3
		}
		for ; i < c.Rows; i++ {
			var sum float32
			for k := range a.Cols {
				sum += a.Data[i*a.Down+k*a.Across] * b.Data[k*b.Down+j]
			}
			c.Data[i*c.Down+j] += sum
		}
	}
}

// fourDots returns the products of the first four rows of a with the first column of b.
func fourDots(a []float32, aDown, aAcross int, b []float32, bDown, depth int) (s0, s1, s2, s3 float32) {
	for k := range depth {
		at, y := k*aAcross, b[k*bDown]
		s0 += a[at] * y
		s1 += a[at+aDown] * y
		s2 += a[at+2*aDown] * y
		s3 += a[at+3*aDown] * y
	}
	return s0, s1, s2, s3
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
		if own.Cols == 1 { // slicing rows would cost more than the sums
			for _, other := range l.Of(i) {
				if spread {
					listed.Data[other] += scale * own.Data[i]
				} else {
					own.Data[i] += scale * listed.Data[other]
				}
			}
			continue
		}
		for _, other := range l.Of(i) {
			dst, src := own.Row(i)[first:], listed.Row(int(other))[first:]
			if spread {
				dst, src = src, dst
			}
			addScaledPlain(dst, src, scale)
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
