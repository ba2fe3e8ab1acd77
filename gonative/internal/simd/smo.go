package simd

import "math"

// GradientLanes is the multiple to which the length of a [Gradient] is rounded up.
const GradientLanes = 16

// Gradient is the state that the two passes of an SVM step work on. All slices,
// and the kernel rows, have one length, a multiple of [GradientLanes].
type Gradient struct {
	G []float64
	// Rise is 0 where a variable can rise and −∞ elsewhere; Fall is 0 where it
	// can fall and +∞ elsewhere.
	Rise, Fall []float32
	Diagonal   []float32
	Falling    []float32 // G + Fall, which Step writes
}

// best is a maximum with the first place where it is met, and a minimum.
type best struct {
	index        int32
	value, least float32
}

func (b *best) offer(i int, value float32) {
	if value > b.value {
		b.value, b.index = value, int32(i)
	}
}

// Step subtracts step·(a − b) from G. It returns the variable that can rise and
// has the largest gradient, or -1, that gradient, and the least one that can fall.
func (g *Gradient) Step(step float64, a, b []float32) (i int, most, least float32) {
	found := best{-1, float32(math.Inf(-1)), float32(math.Inf(1))}
	smoStep(g, step, a[:len(g.G)], b[:len(g.G)], &found)
	return int(found.index), found.value, found.least
}

func smoStepPlain(g *Gradient, step float64, a, b []float32, found *best) {
	for i := range g.G {
		g.G[i] -= float64(step * (float64(a[i]) - float64(b[i])))
		x := float32(g.G[i])
		found.offer(i, x+g.Rise[i])
		if g.Falling[i] = x + g.Fall[i]; g.Falling[i] < found.least {
			found.least = g.Falling[i]
		}
	}
}

// MinCurvature stands in for the curvature of a pair that has none.
const MinCurvature = 1e-12

// Partner returns the j that can fall, with G[j] below most, that maximises
// (most − G[j])² / (self + Diagonal[j] − 2·row[j]), or -1.
func (g *Gradient) Partner(most, self float32, row []float32) int {
	found := best{index: -1}
	smoPartner(g, most, self, row[:len(g.G)], &found)
	return int(found.index)
}

func smoPartnerPlain(g *Gradient, most, self float32, row []float32, found *best) {
	for j, x := range g.Falling {
		if gain := most - x; gain > 0 {
			found.offer(j, float32(gain*gain)/max(self+g.Diagonal[j]-(row[j]+row[j]), MinCurvature))
		}
	}
}

// SubScaled subtracts step·row from g, whose length is a multiple of [GradientLanes].
func SubScaled(g []float64, step float64, row []float32) { subScaled(g, step, row[:len(g)]) }

func subScaledPlain(g []float64, step float64, row []float32) {
	for i, x := range row {
		g[i] -= float64(step * float64(x))
	}
}
