package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func atEachLevel(t *testing.T, test func(a *arena)) {
	t.Helper()
	best := Level
	defer func() { Level = best }()
	for Level = Plain; Level <= best; Level++ {
		test(&arena{Rand: rand.New(rand.NewPCG(1, 2))})
	}
}

func TestAddWaves(t *testing.T) {
	atEachLevel(t, func(a *arena) {
		turns := append(a.singles(1000), 0, 0.5, -0.25, 1e9, 3)
		cos, sin := slices.Repeat([]float64{1}, len(turns)), make([]float64, len(turns))
		AddWaves(cos, sin, turns)
		for j, x := range turns {
			if s, c := math.Sincos(2 * math.Pi * float64(x)); math.Abs(1+c-cos[j])+math.Abs(s-sin[j]) > 3e-5 {
				t.Fatalf("level %d: %v turns give %v and %v", Level, x, cos[j]-1, sin[j])
			}
		}
	})
}

func TestSortColumns(t *testing.T) {
	atEachLevel(t, func(a *arena) {
		column := func(m Matrix, j int) (all []float32) {
			for i := range m.Rows {
				all = append(all, m.Row(i)[j])
			}
			return all
		}
		for n := range 70 {
			m := a.matrix(n, 1+n%20)
			given := NewMatrix(slices.Clone(m.Data), m.Rows, m.Cols)
			SortColumns(m)
			for j := range m.Cols {
				if !slices.Equal(column(m, j), slices.Sorted(slices.Values(column(given, j)))) {
					t.Fatalf("level %d: column %d of %d rows is not sorted", Level, j, n)
				}
			}
		}
	})
}
