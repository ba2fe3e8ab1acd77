package simd

import (
	"math"
	"slices"
	"testing"
)

func TestMulAddFollowsItsDefinition(t *testing.T) {
	atEachLevel(t, func(random *arena) {
		for range 200 {
			rows, depth, cols := 1+random.IntN(11), 1+random.IntN(11), 1+random.IntN(45)
			c, b := random.matrix(rows, cols), random.matrix(depth, cols)
			for _, a := range []Matrix{random.matrix(rows, depth), random.matrix(depth, rows).T()} {
				before := slices.Clone(c.Data)
				MulAdd(c, a, b)
				for at, got := range c.Data {
					want := float64(before[at])
					for k := range depth {
						want += float64(a.Data[at/cols*a.Down+k*a.Across]) * float64(b.Row(k)[at%cols])
					}
					if !(math.Abs(float64(got)-want) < 1e-5) {
						t.Fatalf("level %d, %d by %d by %d: entry %d is %g, want %g", Level, rows, depth, cols, at, got, want)
					}
				}
			}
		}
	})
}
