package gram

import (
	"context"
	"runtime/debug"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// BandRows is the height of a band of the matrix, which stays in the second-level cache.
const BandRows = 32

// Bands adds a product to a band, whose Top is a multiple of [BandRows]. It may be
// called concurrently. In a square, a band ends at its last row's diagonal, and
// only the entries below the diagonal are meaningful.
type Bands func(ctx context.Context, b Band) error

// product returns the bands of left times right.
func product(left *rows, right *columns) Bands {
	join := right.join
	return func(ctx context.Context, b Band) error {
		for i := b.Top; i < b.Bottom && ctx.Err() == nil; i++ {
			for _, l := range left.parts {
				lo, hi := int(l.start[i]), int(l.start[i+1])
				if join.transports() {
					join.transport(b.Row(i), l.spans[lo:hi], l.shapes[lo*len(join.gaps):], right)
				} else {
					simd.Scatter(join.op, b.Row(i), l.spans[lo:hi], right.rows, right.values)
				}
			}
		}
		b.multiply(ctx, join.op, &left.panels, &right.panels)
		return ctx.Err()
	}
}

// passes splits the buckets into ranges whose columns fit, and returns their bounds.
func (s *Store) passes() []int {
	bounds, bytes := []int{0}, 0.0
	for b, size := range s.sizes() {
		more := s.join.groupedBytes() * float64(size)
		if bytes > 0 && bytes+more > max(unasked, s.budget.usual()) {
			bounds, bytes = append(bounds, b), 0
		}
		bytes += more
	}
	return append(bounds, buckets)
}

// inPasses computes all bands now, so that only one range of buckets is grouped at a
// time. The function width gives a band's, and pass prepares the buckets lo to hi-1.
func inPasses(ctx context.Context, rows int, width func(bottom int) int, bounds []int, pass func(lo, hi int) (Bands, error)) (Bands, error) {
	sums, size := make([]Band, (rows+BandRows-1)/BandRows), 0
	for i := range sums {
		bottom := min(rows, (i+1)*BandRows)
		sums[i] = Band{Top: i * BandRows, Bottom: bottom, Width: width(bottom)}
		size += BandRows * width(bottom)
	}
	if err := run.Reserve(ctx, 8*float64(size), "summing the matrix in passes", "take fewer graphs at a time"); err != nil {
		return nil, err
	}
	for i, b := range sums {
		sums[i].Data = make([]float64, (b.Bottom-b.Top)*b.Width)
	}
	stage := run.Begin(ctx, "multiplying", float64(len(sums)*(len(bounds)-1)))
	for i, hi := range bounds[1:] {
		debug.FreeOSMemory()
		add, err := pass(bounds[i], hi)
		if err != nil {
			return nil, err
		}
		err = run.For(ctx, len(sums), func(task int) error {
			defer stage.Add(1)
			return add(ctx, sums[len(sums)-1-task])
		})
		if err != nil {
			return nil, err
		}
	}
	return func(_ context.Context, b Band) error {
		floats.Add(b.Data, sums[b.Top/BandRows].Data)
		return nil
	}, nil
}

func (s *Store) groupedBytes() float64 { return s.join.groupedBytes() * s.records(0, buckets) }

// Square returns the product of the rows with themselves.
func (s *Store) Square(ctx context.Context) (Bands, error) {
	pass := func(lo, hi int) (Bands, error) {
		right, err := group(ctx, s, lo, hi, false)
		if err != nil {
			return nil, err
		}
		left, err := ownRows(ctx, right, s.Rows())
		return product(left, right), err
	}
	if s.budget.claim(&s.budget.grouped, s.groupedBytes(), s.budget.usual) {
		return pass(0, buckets)
	}
	return inPasses(ctx, s.Rows(), func(bottom int) int { return bottom }, s.passes(), pass)
}

// Index multiplies new rows with those of a store. It may be used concurrently.
type Index struct {
	whole *columns // all columns, if they fit at once
	store *Store   // otherwise
}

// Index groups the store for new rows, and frees its records if they are no longer needed.
func (s *Store) Index(ctx context.Context) (*Index, error) {
	if !s.budget.claim(&s.budget.grouped, s.groupedBytes(), s.budget.lasting) {
		return &Index{store: s}, nil
	}
	whole, err := group(ctx, s, 0, buckets, true)
	s.Close()
	return &Index{whole: whole}, err
}

// Cross returns the product of the rows of s with those of the index.
func (ix *Index) Cross(ctx context.Context, s *Store) (Bands, error) {
	against := func(right *columns, lo, hi int) (Bands, error) {
		if err := run.Reserve(ctx, s.join.groupedBytes()/2*s.records(lo, hi), "multiplying the features", "transform fewer graphs at a time"); err != nil {
			return nil, err
		}
		left, err := newRows(ctx, right, s)
		return product(left, right), err
	}
	if ix.whole != nil {
		return against(ix.whole, 0, buckets)
	}
	return inPasses(ctx, s.Rows(), func(int) int { return ix.store.Rows() }, ix.store.passes(), func(lo, hi int) (Bands, error) {
		right, err := group(ctx, ix.store, lo, hi, true)
		if err != nil {
			return nil, err
		}
		return against(right, lo, hi)
	})
}
