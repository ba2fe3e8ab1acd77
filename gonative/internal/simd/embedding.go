package simd

import (
	"math"
	"math/bits"
)

// AddWaves adds the cosine and the sine of 2π·turns[j], in single precision, to cos[j] and sin[j].
func AddWaves(cos, sin []float64, turns []float32) {
	for j := addWaves(cos[:len(turns)], sin[:len(turns)], turns); j < len(turns); j++ {
		t := float64(turns[j])
		s, c := math.Sincos(2 * math.Pi * (t - math.RoundToEven(t)))
		cos[j] += c
		sin[j] += s
	}
}

// orderPairs swaps low[j] and high[j] where the first is the larger.
func orderPairs(low, high []float32) {
	for j := order(low, high[:len(low)]); j < len(low); j++ {
		low[j], high[j] = min(low[j], high[j]), max(low[j], high[j])
	}
}

// SortColumns sorts each column of a matrix that [NewMatrix] made, all at once, by
// Batcher's merge exchange (Knuth, Algorithm 5.2.2M). Its O(n log² n) comparisons
// do not depend on the numbers, so each takes whole rows.
func SortColumns(m Matrix) {
	n := m.Rows
	if n < 2 {
		return
	}
	top := 1 << (bits.Len(uint(n-1)) - 1)
	for p := top; p > 0; p /= 2 {
		for q, r, d := top, 0, p; d > 0; q, r, d = q/2, p, q-p {
			for i := r; i < n-d; i += 2 * p { // the runs of rows with i&p == r
				rows := min(p, n-d-i)
				orderPairs(m.Data[i*m.Cols:][:rows*m.Cols], m.Data[(i+d)*m.Cols:])
			}
		}
	}
}
