package simd

import "slices"

// Op is the way in which two numbers are joined before they are summed.
type Op int

// The operations of [Tile]. [Scatter] has the first two.
const (
	Product  Op = iota // a·b
	Minimum            // min(a, b)
	Distance           // (a − b)²
)

// Panel is the number of vectors that [Tile] takes from each side.
const Panel = 8

// Tile adds Σ_d op(a[d·8+i], b[d·8+j]) to c[i·stride+j] for i, j < 8. The
// panels a and b each hold eight vectors, interleaved; the shorter sets the depth.
func Tile(op Op, c []float64, stride int, a, b []float64) {
	if depth := min(len(a), len(b)) / Panel; depth > 0 {
		tile(op, c[:(Panel-1)*stride+Panel], stride, a, b, depth)
	}
}

func tilePlain(op Op, c []float64, stride int, a, b []float64, depth int) {
	for i := range Panel {
		var sums [Panel]float64
		for d := range depth {
			x, ys := a[d*Panel+i], (*[Panel]float64)(b[d*Panel:])
			switch op {
			case Product:
				for j, y := range ys {
					sums[j] += x * y
				}
			case Minimum:
				for j, y := range ys {
					sums[j] += min(x, y)
				}
			case Distance:
				for j, y := range ys {
					sums[j] += (x - y) * (x - y)
				}
			}
		}
		for j, sum := range sums {
			c[i*stride+j] += sum
		}
	}
}

// The limits of [ShortTile]. Within them, no sum overflows 32 bits.
const (
	ShortPanel = 16
	ShortDepth = 256
	MaxShort   = 2896 // √(2³¹ / ShortDepth)
)

// ShortTile is [Tile] for whole numbers from 0 to [MaxShort], and four times as
// fast. Its panels hold sixteen vectors, interleaved two numbers at a time:
// number d of vector i is at (d/2)·32 + 2i + d%2. The depth is even and at most
// [ShortDepth]. It has no [Distance].
func ShortTile(op Op, c []float64, stride int, a, b []int16) {
	if pairs := min(len(a), len(b)) / (2 * ShortPanel); pairs > 0 {
		shortTile(op, c[:(ShortPanel-1)*stride+ShortPanel], stride, a, b, pairs)
	}
}

func shortTilePlain(op Op, c []float64, stride int, a, b []int16, pairs int) {
	for i := range ShortPanel {
		var sums [ShortPanel]int32
		for d := range pairs {
			xs, ys := a[2*(d*ShortPanel+i):], (*[2 * ShortPanel]int16)(b[2*d*ShortPanel:])
			for j := range sums {
				if op == Minimum {
					sums[j] += int32(min(xs[0], ys[2*j])) + int32(min(xs[1], ys[2*j+1]))
				} else {
					sums[j] += int32(xs[0])*int32(ys[2*j]) + int32(xs[1])*int32(ys[2*j+1])
				}
			}
		}
		for j, sum := range sums {
			c[i*stride+j] += float64(sum)
		}
	}
}

// Transpose sets dst[j·stride+i] = src[i·stride+j] for i, j < 8.
func Transpose(dst, src []float64, stride int) {
	transpose(dst[:(Panel-1)*stride+Panel], src[:(Panel-1)*stride+Panel], stride)
}

func transposePlain(dst, src []float64, stride int) {
	for j := range Panel {
		for i := range Panel {
			dst[j*stride+i] = src[i*stride+j]
		}
	}
}

// Rescale multiplies row[j] by factor·factors[j] until it nears an entry that
// equals stop, or the end, and returns how many it did.
func Rescale(row []float64, factor float64, factors []float64, stop float64) int {
	if len(row) < 4 {
		return 0
	}
	return rescale(row, factor, factors[:len(row)], stop)
}

func rescalePlain(row []float64, factor float64, factors []float64, stop float64) (done int) {
	for ; done+4 <= len(row) && !slices.Contains(row[done:done+4], stop); done += 4 {
		for j := done; j < done+4; j++ {
			row[j] *= factor * factors[j]
		}
	}
	return done
}
