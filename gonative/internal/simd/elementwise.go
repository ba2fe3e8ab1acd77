package simd

import (
	"math"
	"slices"
)

// The assembly takes whole vectors and returns how many numbers that was; the
// loops here do the rest.

// expm1 returns exp(r) − 1 for r ≤ 0, to single precision. It writes r as (n + f)·ln 2 with whole n
// and |f| ≤ ½, and takes 2ⁿ·q + (2ⁿ − 1), where q is the Taylor series of 2^f − 1. A NaN passes through.
func expm1(r float32) float32 {
	const (
		rounder = 1<<23 + 1<<22 + 127 // adding it rounds, and leaves the exponent of 2ⁿ in the low bits
		c1      = math.Ln2
		c2      = c1 * math.Ln2 / 2
		c3      = c2 * math.Ln2 / 3
		c4      = c3 * math.Ln2 / 4
		c5      = c4 * math.Ln2 / 5
		c6      = c5 * math.Ln2 / 6
	)
	if r < -30 {
		return -1
	}
	r = float32(r * math.Log2E)
	n := r + rounder
	f := r - (n - rounder)
	power := math.Float32frombits(math.Float32bits(n) << 23)
	return power*f*(c1+f*(c2+f*(c3+f*(c4+f*(c5+f*c6))))) + (power - 1)
}

// ELU replaces each x < 0 by exp(x) − 1.
func ELU(x []float32) {
	for i := elu(x); i < len(x); i++ {
		x[i] = max(x[i], 0) + expm1(min(x[i], 0)) // a branch on the sign would be mispredicted
	}
}

// ELUBack multiplies d by the slope of [ELU] where it gave y.
func ELUBack(d, y []float32) {
	for i := eluBack(d, y[:len(d)]); i < len(d); i++ {
		d[i] *= min(y[i], 0) + 1
	}
}

// ReLU replaces each x < 0 by 0.
func ReLU(x []float32) {
	for i := relu(x); i < len(x); i++ {
		x[i] = max(x[i], 0)
	}
}

// ReLUBack multiplies d by the slope of [ReLU] where it gave y.
func ReLUBack(d, y []float32) {
	for i := reluBack(d, y[:len(d)]); i < len(d); i++ {
		if y[i] <= 0 {
			d[i] = 0
		}
	}
}

// Tanh replaces each x by tanh(x).
func Tanh(x []float32) {
	for i := tanh(x); i < len(x); i++ {
		e := expm1(-2 * max(x[i], -x[i]))
		x[i] = float32(math.Copysign(float64(e/(e+2)), float64(x[i])))
	}
}

// TanhBack multiplies d by the slope of [Tanh] where it gave y.
func TanhBack(d, y []float32) {
	for i := tanhBack(d, y[:len(d)]); i < len(d); i++ {
		d[i] *= 1 - y[i]*y[i]
	}
}

// Sigmoid replaces each x by 1 / (1 + exp(−x)), which is ½ + ½·tanh(x/2).
func Sigmoid(x []float32) {
	AddScaled(x, x, -0.5) // halves it
	Tanh(x)
	AddScaled(x, x, -0.5)
	AddConstant(x, 0.5)
}

var ones = slices.Repeat([]float32{1}, 256)

// AddConstant adds c to each x.
func AddConstant(x []float32, c float32) {
	for part := range slices.Chunk(x, len(ones)) {
		AddScaled(part, ones, c)
	}
}

// SigmoidBack multiplies d by the slope of [Sigmoid] where it gave y.
func SigmoidBack(d, y []float32) {
	for i := sigmoidBack(d, y[:len(d)]); i < len(d); i++ {
		d[i] *= y[i] - y[i]*y[i]
	}
}

// AddScaled adds factor times x to y.
func AddScaled(y, x []float32, factor float32) {
	if done := addScaled(y, x[:len(y)], factor); done < len(y) {
		addScaledPlain(y[done:], x[done:], factor)
	}
}

func addScaledPlain(y, x []float32, factor float32) {
	for x = x[:len(y)]; len(y) >= 4 && len(x) >= 4; y, x = y[4:], x[4:] {
		y[0] += factor * x[0]
		y[1] += factor * x[1]
		y[2] += factor * x[2]
		y[3] += factor * x[3]
	}
	for i := range y {
		y[i] += factor * x[i]
	}
}

// AddProduct adds a[i]·b[i] to each y[i].
func AddProduct(y, a, b []float32) {
	for i := addProduct(y, a[:len(y)], b[:len(y)]); i < len(y); i++ {
		y[i] += a[i] * b[i]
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
