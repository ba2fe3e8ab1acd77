package gram

import (
	"context"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// column is the inverted list of one colour.
type column struct {
	start, size uint32
	number      int32 // among the bucket's columns of its form
	weight      uint16
	form        form
}

type bucket struct {
	table   color.Table // numbers the columns; kept only for new rows
	columns []column
	count   [forms]int // of its dense columns
	first   [forms]int // their place in the panels
}

// columns is the grouped form of a range of buckets: the right side of a product.
type columns struct {
	join    Join
	lo      int // the first bucket
	buckets []bucket

	rows   []int32 // the inverted lists, each in order of rows
	values []float64
	shapes []float64

	panels panels
}

// group builds the columns of buckets lo to hi-1.
// Without lookup they serve only the store's own rows, and colours of a single
// row are left out.
func group(ctx context.Context, s *Store, lo, hi int, lookup bool) (*columns, error) {
	sizes, offsets := s.sizes(), make([]int, hi-lo+1)
	for b := lo; b < hi; b++ {
		offsets[b-lo+1] = offsets[b-lo] + sizes[b]
	}
	total, bins := offsets[hi-lo], len(s.join.gaps)
	if err := run.Reserve(ctx, s.join.groupedBytes()*float64(total), "grouping the features", "take fewer graphs at a time"); err != nil {
		return nil, err
	}
	c := &columns{
		join: s.join, lo: lo, buckets: make([]bucket, hi-lo),
		rows: run.Make[int32](total), values: run.Make[float64](total), shapes: run.Make[float64](total * bins),
	}
	err := run.Each(ctx, hi-lo, func() func(int) error {
		g := grouper{columns: c, lookup: lookup}
		return func(i int) error {
			if err := g.load(s, lo+i, sizes[lo+i]); err != nil {
				return err
			}
			g.group(&c.buckets[i], uint32(offsets[i]))
			c.chooseForms(&c.buckets[i], s.Rows())
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	var depth [forms]int
	for i := range c.buckets {
		c.buckets[i].first = depth
		for f, count := range c.buckets[i].count {
			depth[f] += count
		}
	}
	c.panels, err = c.pack(ctx, s.Rows(), depth, false)
	return c, err
}

// groupedBytes bounds the memory that a record takes while it is multiplied.
func (j *Join) groupedBytes() float64 { return float64(40 + 16*len(j.gaps)) }

// grouper holds one thread's scratch memory.
type grouper struct {
	columns *columns
	lookup  bool

	entries
	table color.Table
	ids   []int32
	next  []uint32
}

// group sorts the loaded entries into lists that begin at offset.
func (g *grouper) group(b *bucket, offset uint32) {
	c, table := g.columns, &g.table
	if g.lookup {
		table = &b.table
	} else {
		table.Reset()
		table.Expect(len(g.keys))
	}
	ids := run.Resize(&g.ids, len(g.keys))
	table.Number(g.keys, ids)
	next := run.Zeros(&g.next, table.Len()) // first the sizes, and then where each list continues
	for _, id := range ids {
		next[id]++
	}
	least, kept := uint32(2), 0
	if g.lookup {
		least = 1
	}
	for _, size := range next {
		if size >= least {
			kept++
		}
	}
	const dropped = ^uint32(0)
	b.columns = make([]column, 0, kept)
	seen, bins := int32(0), len(c.join.gaps)
	for i, id := range ids {
		if id == seen { // colours are numbered in order of appearance
			seen++
			size := next[id]
			next[id] = dropped
			if size >= least {
				col := column{start: offset, size: size, weight: g.weights[i]}
				b.columns, next[id], offset = append(b.columns, col), offset, offset+size
			}
		}
		p := next[id]
		if p == dropped {
			continue
		}
		next[id]++
		c.rows[p], c.values[p] = g.rows[i], g.values[i]
		if c.join.op == simd.Minimum { // w·min(a, b) = min(w·a, w·b)
			c.values[p] *= float64(g.weights[i])
		} else if bins > 0 {
			copy(c.shapes[int(p)*bins:], g.shapes[i*bins:][:bins])
		}
	}
}

// chooseForms decides which columns of a bucket go into dense panels.
func (c *columns) chooseForms(b *bucket, rows int) {
	share := denseShare[simd.Level]
	least := uint32(max(8, share[short]*float64(rows)))
	for i := range b.columns {
		col := &b.columns[i]
		if col.size < least || c.join.transports() {
			continue
		}
		weight := c.leftWeight(*col)
		switch {
		case !slices.ContainsFunc(c.values[col.start:][:col.size], func(x float64) bool { return !isShort(x) || weight*x > simd.MaxShort }):
			col.form = short
		case float64(col.size) >= share[double]*float64(rows):
			col.form = double
		default:
			continue
		}
		col.number = int32(b.count[col.form])
		b.count[col.form]++
	}
}

// leftWeight returns what the values of a column are multiplied by on the left side.
func (c *columns) leftWeight(col column) float64 {
	if c.join.op == simd.Minimum {
		return 1
	}
	return float64(col.weight)
}

// pack copies the dense columns into panels, for either side.
func (c *columns) pack(ctx context.Context, rows int, depth [forms]int, left bool) (panels, error) {
	p, err := newPanels(ctx, rows, depth)
	if err != nil || depth == [forms]int{} {
		return p, err
	}
	return p, run.For(ctx, len(c.buckets), func(i int) error {
		b := &c.buckets[i]
		for _, col := range b.columns {
			if col.form == listed {
				continue
			}
			weight := 1.0
			if left {
				weight = c.leftWeight(col)
			}
			for q := col.start; q < col.start+col.size; q++ {
				p.set(col.form, c.rows[q], b.first[col.form]+int(col.number), weight*c.values[q])
			}
		}
		return nil
	})
}
