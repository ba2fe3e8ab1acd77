package simd

// MinimaRows divides the number of sums in [AddMinima].
const MinimaRows = 128

// Capped is a column of counts, of which no more than Cap is taken.
type Capped struct {
	Start uint32 // where the column begins
	Cap   uint8
}

// AddMinima adds min(c.Cap, counts[c.Start+j]) to sums[j], for each column c. The
// caps add up to at most 255, and the caller vouches for the starts.
func AddMinima(sums []float64, counts []uint8, columns []Capped) {
	if len(columns) > 0 && len(sums) > 0 {
		addMinima(sums, counts, columns)
	}
}

func addMinimaPlain(sums []float64, counts []uint8, columns []Capped) {
	for first := 0; first < len(sums); first += MinimaRows {
		var small [MinimaRows]uint32
		for _, c := range columns {
			for j, count := range (*[MinimaRows]uint8)(counts[int(c.Start)+first:]) {
				small[j] += min(uint32(c.Cap), uint32(count))
			}
		}
		for j, sum := range small {
			sums[first+j] += float64(sum)
		}
	}
}

// FirstAtLeast returns the first place at which row is at least floor, or else its length.
func FirstAtLeast(row []float64, floor float64) int {
	j := skipBelow(row, floor)
	for j < len(row) && !(row[j] >= floor) {
		j++
	}
	return j
}
