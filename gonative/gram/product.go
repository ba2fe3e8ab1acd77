package gram

import (
	"context"
	"fmt"
	"math"
	"runtime/debug"

	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// bandRows is the height of a band of the matrix, which stays in the second-level cache.
const bandRows = 32

// Norms finishes the entries of one side of a matrix.
type Norms struct {
	normalize    bool
	self, factor []float64
}

// NewNorms takes each row's unscaled kernel with itself, and its scale or nil.
// To normalize is to give cosines, and zeros for a row without features.
func NewNorms(self, scale []float64, normalize bool) (Norms, error) {
	n := Norms{normalize, self, make([]float64, len(self))}
	for i, x := range self {
		switch {
		case !(x <= math.MaxFloat64):
			return n, fmt.Errorf("graph %d: its counts overflow a float64; choose smaller parameters", i)
		case normalize && x > 0:
			n.factor[i] = 1 / math.Sqrt(x)
		case !normalize && scale != nil:
			n.factor[i] = math.Sqrt(scale[i])
		case !normalize:
			n.factor[i] = 1
		}
	}
	return n, nil
}

// Diagonal returns the finished kernel of row i with itself.
func (n *Norms) Diagonal(i int) float64 { return n.Entry(n.self[i], i, n, i) }

// Entry finishes x, the sum for row i of n and row j of other. Rows with equal
// features get exactly 1.
func (n *Norms) Entry(x float64, i int, other *Norms, j int) float64 {
	if n.normalize && x > 0 && x == n.self[i] && n.self[i] == other.self[j] {
		return 1
	}
	return x * (n.factor[i] * other.factor[j])
}

// product is one pass over a matrix.
type product struct {
	left        *rows
	right       *columns
	across, top Norms // of the left and the right side
	out         []float64
	square      bool
	first, last bool
}

func (p *product) run(ctx context.Context) error {
	n := len(p.across.self)
	bands := (n + bandRows - 1) / bandRows
	stage := run.Begin(ctx, "multiplying", float64(bands))
	return run.For(ctx, bands, func(task int) error {
		top := (bands - 1 - task) * bandRows // a triangle's longest rows go first
		defer stage.Add(1)
		return p.band(ctx, top, min(top+bandRows, n))
	})
}

// band computes the rows top to bottom-1, in a square up to the diagonal.
func (p *product) band(ctx context.Context, top, bottom int) error {
	stride, join := len(p.top.self), p.right.join
	width, bins := stride, len(join.gaps)
	if p.square {
		width = bottom
	}
	for i := top; i < bottom && ctx.Err() == nil; i++ {
		row := p.out[i*stride:][:width]
		if p.first {
			clear(row)
		}
		for _, l := range p.left.parts {
			lo, hi := int(l.start[i]), int(l.start[i+1])
			if join.transports() {
				join.transport(row, l.spans[lo:hi], l.shapes[lo*bins:], p.right)
			} else {
				simd.Scatter(join.op, row, l.spans[lo:hi], p.right.rows, p.right.values)
			}
		}
	}
	window{p.out, stride, top, bottom, width}.multiply(ctx, join.op, &p.left.panels, &p.right.panels)
	if p.last {
		p.finish(top, bottom)
	}
	return ctx.Err()
}

// finish normalises a band and, in a square, mirrors it.
func (p *product) finish(top, bottom int) {
	stride := len(p.top.self)
	for i := top; i < bottom; i++ {
		row := p.out[i*stride:][:stride]
		if p.square {
			row[i] = p.across.self[i]
			row = row[:i+1]
		}
		for j := 0; j < len(row); { // only an entry that equals the diagonal may have to become exactly 1
			j += simd.Rescale(row[j:], p.across.factor[i], p.top.factor[j:], p.across.self[i])
			for end := min(j+8, len(row)); j < end; j++ {
				row[j] = p.across.Entry(row[j], i, &p.top, j)
			}
		}
	}
	if !p.square {
		return
	}
	tiled := 0
	for ; tiled < top && bottom-top == bandRows; tiled += simd.Panel {
		for i := top; i < bottom; i += simd.Panel {
			simd.Transpose(p.out[tiled*stride+i:], p.out[i*stride+tiled:], stride)
		}
	}
	for j := tiled; j < bottom; j++ {
		for i := max(top, j+1); i < bottom; i++ {
			p.out[j*stride+i] = p.out[i*stride+j]
		}
	}
}

// passes splits the buckets into ranges whose columns fit, and returns their bounds.
func (s *Store) passes() []int {
	bounds, bytes := []int{0}, 0.0
	for b, size := range s.sizes() {
		more := s.join.groupedBytes() * float64(size)
		if bytes > 0 && !s.fits(bytes+more) {
			bounds, bytes = append(bounds, b), 0
		}
		bytes += more
	}
	return append(bounds, buckets)
}

// multiply runs p over the given passes. The function sides prepares one.
func multiply(ctx context.Context, p product, bounds []int, sides func(lo, hi int) (*rows, *columns, error)) (err error) {
	for i := 1; i < len(bounds) && err == nil; i++ {
		if p.first, p.last = i == 1, i == len(bounds)-1; !p.first || !p.last {
			p.left, p.right = nil, nil
			debug.FreeOSMemory()
		}
		if p.left, p.right, err = sides(bounds[i-1], bounds[i]); err == nil {
			err = p.run(ctx)
		}
	}
	return err
}

// Square writes the kernel matrix of the rows to out, for the store's cut of that number.
func (s *Store) Square(ctx context.Context, cut int, normalize bool, out []float64) error {
	norms, err := NewNorms(s.self[cut], s.Scale, normalize)
	if err != nil {
		return err
	}
	p := product{across: norms, top: norms, out: out, square: true}
	return multiply(ctx, p, s.passes(), func(lo, hi int) (*rows, *columns, error) {
		right, err := group(ctx, s, lo, hi, s.cuts[cut], false)
		if err != nil {
			return nil, nil, err
		}
		left, err := ownRows(ctx, right, s.Rows())
		return left, right, err
	})
}

// Index multiplies new rows with those of a store. It may be used concurrently.
type Index struct {
	norms  Norms
	bounds []int
	whole  *columns // all columns, if they fit at once
	store  *Store   // otherwise
}

// Index groups an uncut store for new rows. The index takes the store over.
func (s *Store) Index(ctx context.Context, normalize bool) (ix *Index, err error) {
	ix = &Index{bounds: s.passes(), store: s}
	if len(ix.bounds) > 2 && 2*s.join.groupedBytes()*s.records(0, buckets) < min(s.available()/2, 1<<36) {
		ix.bounds = []int{0, buckets} // an index is worth more memory, as passes would recur in every call
	}
	if ix.norms, err = NewNorms(s.self[0], s.Scale, normalize); err == nil && len(ix.bounds) == 2 {
		ix.whole, err = group(ctx, s, 0, buckets, math.MaxInt, true)
	}
	if err != nil || ix.whole != nil {
		ix.Close()
	}
	return ix, err
}

// Close removes the temporary file, if there is one.
func (ix *Index) Close() {
	if ix.store != nil {
		ix.store.Close()
		ix.store = nil
	}
}

// Cross writes the kernel matrix of the rows of s by those of the index to out.
func (ix *Index) Cross(ctx context.Context, s *Store, out []float64) error {
	norms, err := NewNorms(s.self[0], s.Scale, ix.norms.normalize)
	if err != nil {
		return err
	}
	return multiply(ctx, product{across: norms, top: ix.norms, out: out}, ix.bounds, func(lo, hi int) (left *rows, right *columns, err error) {
		if right = ix.whole; right == nil {
			if right, err = group(ctx, ix.store, lo, hi, math.MaxInt, true); err != nil {
				return nil, nil, err
			}
		}
		if err := run.Reserve(ctx, s.join.groupedBytes()/2*s.records(lo, hi), "multiplying the features", "transform fewer graphs at a time"); err != nil {
			return nil, nil, err
		}
		left, err = newRows(ctx, right, s)
		return left, right, err
	})
}
