package gram

import (
	"context"

	"lemango/gonative/color"
	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// denseShare is the share of the rows above which a column is cheaper as part of
// a dense panel: the root of the ratio between the costs of a pair in the two forms.
var denseShare = [...]float64{simd.Plain: 0.7, simd.AVX2: 0.24, simd.AVX512: 0.19}

// column is the inverted list of one colour.
type column struct {
	start, size uint32
	dense       int32 // its number among the bucket's dense columns, or -1
	weight      uint16
}

type bucket struct {
	table      color.Table // numbers the columns; kept only for new rows
	columns    []column
	dense      int
	firstDense int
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

// panels holds dense columns in the layout of simd.Tile.
type panels struct {
	depth int
	data  []float64
}

func newPanels(ctx context.Context, rows, depth int) (panels, error) {
	size := (rows + simd.Panel - 1) / simd.Panel * simd.Panel * depth
	if err := run.Reserve(ctx, 8*float64(size), "multiplying the features", "take fewer graphs at a time"); err != nil {
		return panels{}, err
	}
	return panels{depth, make([]float64, size)}, nil
}

func (p panels) set(row int32, column int, x float64) {
	r := int(uint32(row))
	p.data[(r/simd.Panel*p.depth+column)*simd.Panel+r%simd.Panel] = x
}

// of returns the columns from to to-1 of the panel that starts at row.
func (p panels) of(row, from, to int) []float64 {
	return p.data[row*p.depth:][from*simd.Panel : to*simd.Panel]
}

// group builds the columns of buckets lo to hi-1 from the counts up to a round.
// Without lookup they serve only the store's own rows, and colours of a single
// row are left out.
func group(ctx context.Context, s *Store, lo, hi, cut int, lookup bool) (*columns, error) {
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
		rows: make([]int32, total), values: make([]float64, total), shapes: make([]float64, total*bins),
	}
	denseSize := uint32(max(2, denseShare[simd.Level]*float64(s.Rows())))
	if s.join.transports() {
		denseSize = ^uint32(0)
	}
	err := run.Each(ctx, hi-lo, func() func(int) error {
		g := grouper{columns: c, lookup: lookup, denseSize: denseSize}
		return func(i int) error {
			if err := g.load(s, lo+i, sizes[lo+i], cut); err != nil {
				return err
			}
			g.group(&c.buckets[i], uint32(offsets[i]))
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	depth := 0
	for i := range c.buckets {
		c.buckets[i].firstDense = depth
		depth += c.buckets[i].dense
	}
	c.panels, err = c.pack(ctx, s.Rows(), depth, false)
	return c, err
}

// groupedBytes bounds the memory that a record takes while it is multiplied.
func (j Join) groupedBytes() float64 { return float64(40 + 16*len(j.gaps)) }

// grouper holds one thread's scratch memory.
type grouper struct {
	columns   *columns
	lookup    bool
	denseSize uint32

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
			if next[id] = dropped; size >= least {
				col := column{offset, size, -1, g.weights[i]}
				if size >= g.denseSize {
					col.dense = int32(b.dense)
					b.dense++
				}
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

// leftWeight returns what the values of a column are multiplied by on the left side.
func (c *columns) leftWeight(col column) float64 {
	if c.join.op == simd.Minimum {
		return 1
	}
	return float64(col.weight)
}

// pack copies the dense columns into panels, for either side.
func (c *columns) pack(ctx context.Context, rows, depth int, left bool) (panels, error) {
	p, err := newPanels(ctx, rows, depth)
	if err != nil || depth == 0 {
		return p, err
	}
	return p, run.For(ctx, len(c.buckets), func(i int) error {
		b := &c.buckets[i]
		for _, col := range b.columns {
			if col.dense < 0 {
				continue
			}
			weight := 1.0
			if left {
				weight = c.leftWeight(col)
			}
			for q := col.start; q < col.start+col.size; q++ {
				p.set(c.rows[q], b.firstDense+int(col.dense), weight*c.values[q])
			}
		}
		return nil
	})
}
