package simd

import (
	"slices"
	"testing"
)

func TestAddMinima(t *testing.T) {
	atEachLevel(t, func(a *arena) {
		const rows = 3 * MinimaRows
		counts := make([]uint8, 4*rows)
		for i := range counts {
			counts[i] = uint8(a.IntN(256))
		}
		columns := []Capped{{3 * rows, 200}, {0, 1}, {rows, 54}}
		got, want := slices.Repeat([]float64{0.5}, rows+2), slices.Repeat([]float64{0.5}, rows+2) // the ends are sentinels
		AddMinima(got[1:][:rows], counts, columns)
		for _, c := range columns {
			for j := range rows {
				want[1+j] += float64(min(c.Cap, counts[int(c.Start)+j]))
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("level %d: got %v, want %v", Level, got, want)
		}
	})
}

func TestFirstAtLeast(t *testing.T) {
	atEachLevel(t, func(*arena) {
		for n := range 50 {
			for place := range n + 1 {
				row := make([]float64, n+1)
				row[place], row[n] = 2, 3
				if got := FirstAtLeast(row[:n], 2); got != place {
					t.Fatalf("level %d: got %d, want %d of %d", Level, got, place, n)
				}
			}
		}
	})
}
