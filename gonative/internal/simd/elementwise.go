package simd

import "math"

// The assembly takes whole vectors and returns how many numbers that was; the
// loops here do the rest.

// ELU replaces each x < 0 by exp(x) − 1.
func ELU(x []float32) {
	for i := elu(x); i < len(x); i++ {
		if x[i] < 0 {
			x[i] = float32(math.Expm1(float64(x[i])))
		}
	}
}

// ELUBack multiplies d by the slope of [ELU] where it gave y.
func ELUBack(d, y []float32) {
	for i := eluBack(d, y[:len(d)]); i < len(d); i++ {
		d[i] *= min(y[i], 0) + 1
	}
}

// Drain adds src to dst and clears src.
func Drain(dst, src []float32) {
	for i := drain(dst, src[:len(dst)]); i < len(dst); i++ {
		dst[i] += src[i]
		src[i] = 0
	}
}

// Adam is one step of the optimiser of Kingma and Ba (2015).
type Adam struct {
	Beta1, Beta2  float32
	Rate, Epsilon float32 // both with the step's bias corrections
}

// AdamFloor keeps the moments of unused weights from decaying into subnormal
// numbers, which are a hundred times slower.
const AdamFloor = 1e-30

// Apply updates the moments m and v and the weights w from the gradient g, which it clears.
func (a *Adam) Apply(w, g, m, v []float32) {
	for i := adam(a, w, g[:len(w)], m[:len(w)], v[:len(w)]); i < len(w); i++ {
		m[i] = g[i] + a.Beta1*(m[i]-g[i]) + AdamFloor
		v[i] = g[i]*g[i] + a.Beta2*(v[i]-g[i]*g[i]) + AdamFloor
		w[i] -= a.Rate * m[i] / (float32(math.Sqrt(float64(v[i]))) + a.Epsilon)
		g[i] = 0
	}
}
