package simd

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
