package gram

import (
	"errors"
	"math"

	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
)

// ErrOverflow reports sums beyond the range of a float64.
var ErrOverflow = errors.New("its counts overflow a float64; choose smaller parameters")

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
			return n, &graph.Error{Graph: i, Err: ErrOverflow}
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

// Row applies [Norms.Entry] to the sums of row i with the first rows of other.
func (n *Norms) Row(row []float64, i int, other *Norms) {
	for j := 0; j < len(row); { // only an entry that equals the diagonal may have to become exactly 1
		j += simd.Rescale(row[j:], n.factor[i], other.factor[j:], n.self[i])
		for end := min(j+8, len(row)); j < end; j++ {
			row[j] = n.Entry(row[j], i, other, j)
		}
	}
}

// Mirror copies the rows top to bottom-1 of an n by n matrix from below its diagonal to above.
func Mirror(out []float64, n, top, bottom int) {
	tiled := 0
	for ; tiled < top && bottom-top == BandRows; tiled += simd.Panel {
		for i := top; i < bottom; i += simd.Panel {
			simd.Transpose(out[tiled*n+i:], out[i*n+tiled:], n)
		}
	}
	for j := tiled; j < bottom; j++ {
		for i := max(top, j+1); i < bottom; i++ {
			out[j*n+i] = out[i*n+j]
		}
	}
}
