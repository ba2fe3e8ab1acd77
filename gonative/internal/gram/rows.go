package gram

import (
	"context"

	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// rows is the left side of a product: for each row, the lists that it meets.
type rows struct {
	parts  []spanList // one per range of buckets
	panels panels
}

// spanList holds spans by row. It is filled by counting first and then placing.
type spanList struct {
	start  []uint32
	spans  []simd.Span
	shapes []float64
}

func (l *spanList) count(row int32) { l.start[row+2]++ }

func (l *spanList) allocate(bins int) {
	for i := 2; i < len(l.start); i++ {
		l.start[i] += l.start[i-1]
	}
	total := int(l.start[len(l.start)-1])
	l.spans, l.shapes = run.Make[simd.Span](total), run.Make[float64](total*bins)
}

// place returns the index of the span.
func (l *spanList) place(row int32, s simd.Span) int {
	p := l.start[row+1]
	l.start[row+1], l.spans[p] = p+1, s
	return int(p)
}

// eachPart splits the buckets of c among the threads, each with a list for n rows.
func (r *rows) eachPart(ctx context.Context, c *columns, n int, fill func(l *spanList, lo, hi int) error) error {
	r.parts = make([]spanList, min(run.Workers(ctx), len(c.buckets), 1+n/64))
	return run.For(ctx, len(r.parts), func(i int) error {
		r.parts[i].start = make([]uint32, n+2)
		return fill(&r.parts[i], i*len(c.buckets)/len(r.parts), (i+1)*len(c.buckets)/len(r.parts))
	})
}

// ownRows pairs each entry of a list with those before it, which gives the lower triangle.
func ownRows(ctx context.Context, c *columns, n int) (r *rows, err error) {
	r = &rows{}
	if r.panels, err = c.pack(ctx, n, c.panels.depth, true); err != nil {
		return nil, err
	}
	bins := len(c.join.gaps)
	return r, r.eachPart(ctx, c, n, func(l *spanList, lo, hi int) error {
		for _, b := range c.buckets[lo:hi] {
			for _, col := range b.columns {
				for p := col.start + 1; col.form == listed && p < col.start+col.size; p++ {
					l.count(c.rows[p])
				}
			}
		}
		l.allocate(bins)
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			for _, col := range c.buckets[i].columns {
				weight := c.leftWeight(col)
				for p := col.start + 1; col.form == listed && p < col.start+col.size; p++ {
					at := l.place(c.rows[p], simd.Span{Start: col.start, Len: p - col.start, X: weight * c.values[p]})
					if bins > 0 {
						copy(l.shapes[at*bins:], c.shapes[int(p)*bins:][:bins])
					}
				}
			}
		}
		return ctx.Err()
	})
}

// newRows looks the counts of s up in c.
func newRows(ctx context.Context, c *columns, s *Store) (r *rows, err error) {
	r = &rows{}
	if r.panels, err = newPanels(ctx, s.Rows(), c.panels.depth); err != nil {
		return nil, err
	}
	sizes, bins := s.sizes(), len(c.join.gaps)
	return r, r.eachPart(ctx, c, s.Rows(), func(l *spanList, lo, hi int) error {
		var e entries
		for _, counting := range []bool{true, false} {
			for i := lo; i < hi && ctx.Err() == nil; i++ {
				if sizes[c.lo+i] == 0 {
					continue
				}
				if err := e.load(s, c.lo+i, sizes[c.lo+i]); err != nil {
					return err
				}
				b := &c.buckets[i]
				for j, key := range e.keys {
					id := b.table.Find(key)
					if id < 0 {
						continue
					}
					switch col, x := b.columns[id], float64(e.weights[j])*e.values[j]; {
					case col.form == double || col.form == short && isShort(x):
						r.panels.set(col.form, e.rows[j], b.first[col.form]+int(col.number), x)
					case counting:
						l.count(e.rows[j])
					default:
						at := l.place(e.rows[j], simd.Span{Start: col.start, Len: col.size, X: x})
						copy(l.shapes[at*bins:], e.shapes[j*bins:][:bins])
					}
				}
			}
			if counting {
				l.allocate(bins)
			}
		}
		return ctx.Err()
	})
}
