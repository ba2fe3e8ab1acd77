//go:build !purego

package simd

func addMinima(sums []float64, counts []uint8, columns []Capped) {
	if Level == Plain {
		addMinimaPlain(sums, counts, columns)
		return
	}
	addMinimaAVX2(&sums[0], &counts[0], raw(columns), len(columns), len(sums)/MinimaRows)
}

// skipBelow returns a number of leading entries that are all below floor.
func skipBelow(row []float64, floor float64) int {
	if Level == Plain || len(row) < 16 {
		return 0
	}
	return skipBelowAVX2(&row[0], floor, len(row)/16)
}
