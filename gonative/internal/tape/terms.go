package tape

import (
	"slices"

	"lemango/gonative/internal/simd"
)

// Term is a summand. Its methods work on the rows lo to hi-1 of the sum, which
// y or its gradient dy hold alone, and take no scratch memory, as two threads may run them.
type Term interface {
	forward(t *Tape, y simd.Matrix, lo, hi int)
	// open makes room for the slopes of the term's inputs, before the two below.
	open(t *Tape)
	weightsBack(t *Tape, dy simd.Matrix, lo, hi int)
	inputsBack(t *Tape, dy simd.Matrix, lo, hi int)
}

type termArenas struct {
	groups      arena[group]
	times       arena[times]
	lookups     arena[lookup]
	gathers     arena[gather]
	pluses      arena[plus]
	scaledRows  arena[scaledRows]
	columns     arena[columns]
	products    arena[product]
	rowProducts arena[rowProduct]
	outers      arena[outer]
	attentions  arena[attention]
}

func (a *termArenas) reset() {
	for _, arena := range [...]interface{ reset() }{
		&a.groups, &a.times, &a.lookups, &a.gathers, &a.pluses, &a.scaledRows, &a.columns, &a.products, &a.rowProducts,
		&a.outers, &a.attentions,
	} {
		arena.reset()
	}
}

// unary and binary are the inputs of a term without weights.
type (
	unary  struct{ x *Value }
	binary struct{ a, b *Value }
)

func (u unary) open(t *Tape)                               { t.Slope(u.x) }
func (unary) weightsBack(_ *Tape, _ simd.Matrix, _, _ int) {}

func (b binary) open(t *Tape) {
	t.Slope(b.a)
	t.Slope(b.b)
}
func (binary) weightsBack(_ *Tape, _ simd.Matrix, _, _ int) {}

// All returns the sum of the terms as one term.
func (t *Tape) All(terms ...Term) Term {
	g := t.groups.next()
	*g = (*g)[:0].with(terms)
	return g
}

type group []Term

func (g group) with(terms []Term) group {
	for _, term := range terms {
		if term != nil {
			g = append(g, term)
		}
	}
	return g
}

func (g group) empty() bool { return len(g) == 0 }

func (g group) forward(t *Tape, y simd.Matrix, lo, hi int) {
	for _, term := range g {
		term.forward(t, y, lo, hi)
	}
}

func (g group) open(t *Tape) {
	for _, term := range g {
		term.open(t)
	}
}

func (g group) weightsBack(t *Tape, dy simd.Matrix, lo, hi int) {
	for _, term := range g {
		term.weightsBack(t, dy, lo, hi)
	}
}

func (g group) inputsBack(t *Tape, dy simd.Matrix, lo, hi int) {
	for _, term := range g {
		term.inputsBack(t, dy, lo, hi)
	}
}

// Times returns the matrix product x·W.
func (t *Tape) Times(x *Value, w Parameter) Term {
	if w.Empty() {
		return nil
	}
	return t.times.put(times{unary{x}, w})
}

type times struct {
	unary
	w Parameter
}

func (m *times) forward(t *Tape, y simd.Matrix, lo, hi int) {
	simd.MulAdd(y, m.x.Slice(lo, hi), t.weights.Of(m.w))
}

func (m *times) weightsBack(t *Tape, dy simd.Matrix, lo, hi int) {
	simd.MulAdd(t.Gradient.of(m.w), m.x.Slice(lo, hi).T(), dy)
}

func (m *times) inputsBack(t *Tape, dy simd.Matrix, lo, hi int) {
	if !m.x.constant {
		simd.MulAdd(m.x.slope.Slice(lo, hi), dy, t.weights.transposeOf(m.w))
	}
}

// Lookup returns these rows of a table, which is its product with one-hot rows.
func (t *Tape) Lookup(table Parameter, rows []int32) Term {
	if table.Empty() {
		return nil
	}
	return t.lookups.put(lookup{table, t.Singles(rows)})
}

type lookup struct {
	table Parameter
	rows  simd.Lists
}

func (l *lookup) forward(t *Tape, y simd.Matrix, lo, hi int) {
	simd.Gather(y, t.weights.Of(l.table), l.rows.Slice(lo, hi), 1, false)
}

func (l *lookup) weightsBack(t *Tape, dy simd.Matrix, lo, hi int) {
	simd.Spread(t.Gradient.ofRows(l.table, l.rows.Index[lo:hi]), dy, l.rows.Slice(lo, hi), 1, false)
}

func (*lookup) open(*Tape)                                  {}
func (*lookup) inputsBack(_ *Tape, _ simd.Matrix, _, _ int) {}

// Gather returns a row for each list: the sum of the rows of x in it.
func (t *Tape) Gather(x *Value, lists simd.Lists) Term { return t.GatherScaled(x, lists, 1) }

// GatherScaled is [Tape.Gather] times a factor.
func (t *Tape) GatherScaled(x *Value, lists simd.Lists, factor float32) Term {
	return t.gathers.put(gather{unary{x}, lists, factor, false})
}

// GatherMean is [Tape.Gather] with means for sums. An empty list gives zeros.
func (t *Tape) GatherMean(x *Value, lists simd.Lists) Term {
	return t.gathers.put(gather{unary{x}, lists, 1, true})
}

type gather struct {
	unary
	lists  simd.Lists
	factor float32
	mean   bool
}

func (g *gather) forward(_ *Tape, y simd.Matrix, lo, hi int) {
	simd.Gather(y, g.x.Matrix, g.lists.Slice(lo, hi), g.factor, g.mean)
}

func (g *gather) inputsBack(_ *Tape, dy simd.Matrix, lo, hi int) {
	if !g.x.constant {
		simd.Spread(g.x.slope, dy, g.lists.Slice(lo, hi), g.factor, g.mean)
	}
}

// Plus returns the numbers of x, row after row, in the shape of the sum.
func (t *Tape) Plus(x *Value) Term { return t.Scaled(x, 1) }

// Scaled is [Tape.Plus] times a factor.
func (t *Tape) Scaled(x *Value, factor float32) Term { return t.pluses.put(plus{unary{x}, factor}) }

type plus struct {
	unary
	factor float32
}

func (p *plus) forward(_ *Tape, y simd.Matrix, lo, _ int) {
	simd.AddScaled(y.Data, p.x.Data[lo*y.Cols:], p.factor)
}

func (p *plus) inputsBack(_ *Tape, dy simd.Matrix, lo, hi int) {
	if !p.x.constant {
		simd.AddScaled(p.x.slope.Data[lo*dy.Cols:hi*dy.Cols], dy.Data, p.factor)
	}
}

// ScaledRows returns x with each row times its factor.
func (t *Tape) ScaledRows(x *Value, factors []float32) Term {
	return t.scaledRows.put(scaledRows{unary{x}, factors})
}

type scaledRows struct {
	unary
	factors []float32
}

func (s *scaledRows) forward(_ *Tape, y simd.Matrix, lo, hi int) {
	for i, factor := range s.factors[lo:hi] {
		simd.AddScaled(y.Row(i), s.x.Row(lo+i), factor)
	}
}

func (s *scaledRows) inputsBack(_ *Tape, dy simd.Matrix, lo, hi int) {
	for i := lo; i < hi && !s.x.constant; i++ {
		simd.AddScaled(s.x.slope.Row(i), dy.Row(i-lo), s.factors[i])
	}
}

// Beside returns the parts side by side. They have equally many rows.
func (t *Tape) Beside(parts ...*Value) *Value {
	if len(parts) == 1 {
		return parts[0]
	}
	placed, width := t.groups.next(), 0
	*placed = (*placed)[:0]
	for _, part := range parts {
		*placed = append(*placed, t.columns.put(columns{unary{part}, width}))
		width += part.Cols
	}
	v := t.Sum(parts[0].Rows, width, placed)
	v.constant = !slices.ContainsFunc(parts, func(part *Value) bool { return !part.constant })
	return v
}

// columns is x in the columns from first on, and zeros elsewhere.
type columns struct {
	unary
	first int
}

func (c *columns) forward(_ *Tape, y simd.Matrix, lo, hi int) {
	for i := lo; i < hi; i++ {
		simd.AddScaled(y.Row(i - lo)[c.first:][:c.x.Cols], c.x.Row(i), 1)
	}
}

func (c *columns) inputsBack(_ *Tape, dy simd.Matrix, lo, hi int) {
	for i := lo; i < hi && !c.x.constant; i++ {
		simd.AddScaled(c.x.slope.Row(i), dy.Row(i - lo)[c.first:], 1)
	}
}
