package simd

import "math"

// Gradient is the state that the two passes of an SVM step work on. All slices,
// and the kernel rows, have one length, a multiple of [Lanes].
type Gradient struct {
	G []float64
	// Rise is 0 where a variable can rise and −∞ elsewhere; Fall is 0 where it
	// can fall and +∞ elsewhere.
	Rise, Fall []float32
	Diagonal   []float32
	Falling    []float32 // G + Fall, which Step writes
}

// best holds a maximum for each lane, and where it was first met.
type best struct {
	value [Lanes]float32
	index [Lanes]int32
	least [Lanes]float32
}

func newBest(value float32) (b best) {
	for l := range Lanes {
		b.value[l], b.index[l], b.least[l] = value, -1, float32(math.Inf(1))
	}
	return b
}

func (b *best) offer(i int, value float32) {
	if l := i % Lanes; value > b.value[l] {
		b.value[l], b.index[l] = value, int32(i)
	}
}

func (b *best) first() (index int, value float32) {
	index, value = int(b.index[0]), b.value[0]
	for l, v := range b.value {
		if v > value || v == value && int(b.index[l]) < index {
			index, value = int(b.index[l]), v
		}
	}
	return index, value
}

// Step subtracts step·(a − b) from G. It returns the variable that can rise and
// has the largest gradient, or -1, that gradient, and the least one that can fall.
func (g *Gradient) Step(step float64, a, b []float32) (i int, most, least float32) {
	found := newBest(float32(math.Inf(-1)))
	smoStep(g, step, a[:len(g.G)], b[:len(g.G)], &found)
	i, most = found.first()
	least = found.least[0]
	for _, x := range found.least {
		if x < least {
			least = x
		}
	}
	return i, most, least
}

func smoStepPlain(g *Gradient, step float64, a, b []float32, found *best) {
	for i := range g.G {
		g.G[i] -= float64(step * (float64(a[i]) - float64(b[i])))
		x := float32(g.G[i])
		found.offer(i, x+g.Rise[i])
		if g.Falling[i] = x + g.Fall[i]; g.Falling[i] < found.least[0] {
			found.least[0] = g.Falling[i]
		}
	}
}

// MinCurvature stands in for the curvature of a pair that has none.
const MinCurvature = 1e-12

// Partner returns the j that can fall, with G[j] below most, that maximises
// (most − G[j])² / (self + Diagonal[j] − 2·row[j]), or -1.
func (g *Gradient) Partner(most, self float32, row []float32) int {
	found := newBest(0)
	smoPartner(g, most, self, row[:len(g.G)], &found)
	j, _ := found.first()
	return j
}

func smoPartnerPlain(g *Gradient, most, self float32, row []float32, found *best) {
	for j, x := range g.Falling {
		if gain := most - x; gain > 0 {
			found.offer(j, float32(gain*gain)/max(self+g.Diagonal[j]-(row[j]+row[j]), MinCurvature))
		}
	}
}

// SubScaled subtracts step·row from g, whose length is a multiple of [Lanes].
func SubScaled(g []float64, step float64, row []float32) { subScaled(g, step, row[:len(g)]) }

func subScaledPlain(g []float64, step float64, row []float32) {
	for i, x := range row {
		g[i] -= float64(step * float64(x))
	}
}
