package tape

import (
	"math"

	"lemango/gonative/internal/simd"
)

// These terms multiply two values.

// Product returns a ∘ b, entry by entry.
func (t *Tape) Product(a, b *Value) Term { return t.products.put(product{binary{a, b}}) }

type product struct{ binary }

func (p *product) forward(_ *Tape, y simd.Matrix, lo, hi int) {
	simd.AddProduct(y.Data, p.a.Slice(lo, hi).Data, p.b.Slice(lo, hi).Data)
}

func (p *product) inputsBack(_ *Tape, dy simd.Matrix, lo, hi int) {
	if !p.a.constant {
		simd.AddProduct(p.a.slope.Slice(lo, hi).Data, dy.Data, p.b.Slice(lo, hi).Data)
	}
	if !p.b.constant {
		simd.AddProduct(p.b.slope.Slice(lo, hi).Data, dy.Data, p.a.Slice(lo, hi).Data)
	}
}

// ProductWithRows returns a ∘ b[rows], without making the second.
func (t *Tape) ProductWithRows(a, b *Value, rows []int32) Term {
	return t.rowProducts.put(rowProduct{binary{a, b}, rows})
}

type rowProduct struct {
	binary
	rows []int32
}

func (p *rowProduct) forward(_ *Tape, y simd.Matrix, lo, hi int) {
	simd.GatherProduct(y, p.a.Slice(lo, hi), p.b.Matrix, p.rows[lo:hi])
}

func (p *rowProduct) inputsBack(_ *Tape, dy simd.Matrix, lo, hi int) {
	if !p.a.constant {
		simd.GatherProduct(p.a.slope.Slice(lo, hi), dy, p.b.Matrix, p.rows[lo:hi])
	}
	if !p.b.constant {
		simd.SpreadProduct(p.b.slope, dy, p.a.Slice(lo, hi), p.rows[lo:hi])
	}
}

// Outer returns a row for each range of rows of a and b: row i is the matrix
// Σ a[r]ᵀ·b[r] over start[i] ≤ r < start[i+1], written row after row.
func (t *Tape) Outer(a, b *Value, start []int32) Term {
	return t.outers.put(outer{binary: binary{a, b}, start: start})
}

type outer struct {
	binary
	start   []int32
	flipped simd.Matrix // room for the transpose of one row's gradient
}

func (o *outer) forward(_ *Tape, y simd.Matrix, lo, hi int) {
	for i := lo; i < hi; i++ {
		first, end := int(o.start[i]), int(o.start[i+1])
		simd.MulAdd(simd.NewMatrix(y.Row(i-lo), o.a.Cols, o.b.Cols), o.a.Slice(first, end).T(), o.b.Slice(first, end))
	}
}

func (o *outer) open(t *Tape) {
	o.binary.open(t)
	o.flipped = t.Matrix(o.b.Cols, o.a.Cols)
}

func (o *outer) inputsBack(_ *Tape, dy simd.Matrix, lo, hi int) {
	for i := lo; i < hi; i++ {
		first, end := int(o.start[i]), int(o.start[i+1])
		d := simd.NewMatrix(dy.Row(i-lo), o.a.Cols, o.b.Cols)
		if !o.b.constant {
			simd.MulAdd(o.b.slope.Slice(first, end), o.a.Slice(first, end), d)
		}
		if !o.a.constant {
			simd.Transpose32(o.flipped, d)
			simd.MulAdd(o.a.slope.Slice(first, end), o.b.Slice(first, end), o.flipped)
		}
	}
}

// Attend returns one row: the mean of the rows of x under the weights softmax(x·queryᵀ).
// Neither may be a constant.
func (t *Tape) Attend(x, query *Value) Term {
	return t.attentions.put(attention{binary{x, query}, t.Zeros(x.Rows, 1), t.Zeros(x.Rows, 1)})
}

type attention struct {
	binary
	shares, scoreSlopes simd.Matrix // per row of x
}

// asColumn views a single row as a single column.
func asColumn(row simd.Matrix) simd.Matrix { return simd.NewMatrix(row.Data, row.Cols, 1) }

func (a *attention) forward(_ *Tape, y simd.Matrix, _, _ int) {
	x, query, shares := a.a, a.b, a.shares.Data
	simd.MulAdd(a.shares, x.Matrix, asColumn(query.Matrix))
	var most, total float32 = -math.MaxFloat32, 0
	for _, score := range shares {
		most = max(most, score)
	}
	for i, score := range shares {
		shares[i] = float32(math.Exp(float64(max(score-most, -30)))) // anything less would only breed subnormal numbers
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	simd.MulAdd(y, a.shares.T(), x.Matrix)
}

func (a *attention) inputsBack(_ *Tape, dy simd.Matrix, _, _ int) {
	x, query, slopes := a.a, a.b, a.scoreSlopes.Data
	simd.MulAdd(a.scoreSlopes, x.Matrix, asColumn(dy)) // so far the slopes of the shares
	var mean float32
	for i, share := range a.shares.Data {
		mean += share * slopes[i]
	}
	for i, share := range a.shares.Data {
		slopes[i] = share * (slopes[i] - mean)
	}
	simd.MulAdd(x.slope, a.shares, dy)
	simd.MulAdd(x.slope, a.scoreSlopes, query.Matrix)
	simd.MulAdd(query.slope, a.scoreSlopes.T(), x.Matrix)
}
