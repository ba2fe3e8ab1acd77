package gram

import (
	"context"

	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// form is the way in which a column is multiplied.
type form uint8

const (
	listed form = iota // as an inverted list
	short              // in dense panels of small whole numbers
	double             // in dense panels of any numbers
	forms
)

// denseShare is the share of the rows above which a column is cheaper in a dense
// form: the root of the ratio between the costs of a pair there and in a list.
var denseShare = [...][forms]float64{
	simd.Plain:  {short: 0.7, double: 0.7},
	simd.AVX2:   {short: 0.12, double: 0.2},
	simd.AVX512: {short: 0.08, double: 0.16},
}

func isShort(x float64) bool { return x >= 0 && x <= simd.MaxShort && float64(int16(x)) == x }

// panels holds the dense columns of one side, in the layouts of package simd.
type panels struct {
	depth   [forms]int
	shorts  []int16
	doubles []float64
}

func newPanels(ctx context.Context, rows int, depth [forms]int) (panels, error) {
	rows = (rows + simd.ShortPanel - 1) / simd.ShortPanel * simd.ShortPanel
	depth[short] += depth[short] % 2
	if err := run.Reserve(ctx, float64(rows*(2*depth[short]+8*depth[double])), "multiplying the features", "take fewer graphs at a time"); err != nil {
		return panels{}, err
	}
	return panels{depth, run.Make[int16](rows * depth[short]), run.Make[float64](rows * depth[double])}, nil
}

func (p *panels) set(f form, row int32, column int, x float64) {
	r, c := uint(uint32(row)), uint(column)
	if f == short {
		p.shorts[(r/simd.ShortPanel*uint(p.depth[f])+c&^1)*simd.ShortPanel+r%simd.ShortPanel*2+c&1] = int16(x)
	} else {
		p.doubles[(r/simd.Panel*uint(p.depth[f])+c)*simd.Panel+r%simd.Panel] = x
	}
}

// Band is the rows Top to Bottom-1 of a matrix, up to column Width-1.
type Band struct {
	Top, Bottom, Width int
	Data               []float64 // row by row
}

// Row returns row i of the matrix.
func (w Band) Row(i int) []float64 { return w.Data[(i-w.Top)*w.Width:][:w.Width] }

// multiply adds the products of the left and the right panels to w.
func (w Band) multiply(ctx context.Context, op simd.Op, left, right *panels) {
	addTiles(ctx, w, op, simd.ShortTile, simd.ShortPanel, left.depth[short], left.shorts, right.shorts)
	addTiles(ctx, w, op, simd.Tile, simd.Panel, left.depth[double], left.doubles, right.doubles)
}

// addTiles takes simd.ShortDepth columns of a right panel at a time, which then
// stay in the first-level cache for all the left panels.
func addTiles[T any](ctx context.Context, w Band, op simd.Op, tile func(simd.Op, []float64, int, []T, []T), size, depth int, left, right []T) {
	var edge []float64 // for tiles that the matrix's edge cuts
	for j := 0; j < w.Width && depth > 0 && (j%256 > 0 || ctx.Err() == nil); j += size {
		for from := 0; from < depth; from += simd.ShortDepth {
			lo, hi := from*size, min(from+simd.ShortDepth, depth)*size
			b := right[j*depth:][lo:hi]
			for i := w.Top; i < w.Bottom; i += size {
				a, c := left[i*depth:][lo:hi], w.Data[(i-w.Top)*w.Width+j:]
				if i+size <= w.Bottom && j+size <= w.Width {
					tile(op, c, w.Width, a, b)
					continue
				}
				tile(op, run.Zeros(&edge, size*size), size, a, b)
				for row := range min(size, w.Bottom-i) {
					for column, x := range edge[row*size:][:min(size, w.Width-j)] {
						c[row*w.Width+column] += x
					}
				}
			}
		}
	}
}
