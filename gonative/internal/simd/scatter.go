package simd

// Span pairs a number with a range of a sparse vector.
type Span struct {
	Start, Len uint32
	X          float64
}

// Scatter adds op(s.X, values[p]) to row[index[p]] for every span s and every p
// in its range. The caller vouches for all indices.
func Scatter(op Op, row []float64, spans []Span, index []int32, values []float64) {
	if len(spans) > 0 {
		scatter(op, row, spans, index, values)
	}
}

func scatterPlain(op Op, row []float64, spans []Span, index []int32, values []float64) {
	for _, s := range spans {
		index, values := index[s.Start:][:s.Len], values[s.Start:][:s.Len]
		if op == Minimum {
			for p, j := range index {
				row[j] += min(s.X, values[p])
			}
			continue
		}
		for p, j := range index {
			row[j] += s.X * values[p]
		}
	}
}

// Overlap adds x·values[p]·(Π_i min(a[i], shapes[p·len(a)+i]))² to row[index[p]]
// for every p. All numbers are positive, and the caller vouches for the indices.
func Overlap(row []float64, x float64, a []float64, index []int32, values, shapes []float64) {
	if len(index) > 0 {
		overlap(row, x, a, index, values[:len(index)], shapes[:len(index)*len(a)])
	}
}

func overlapPlain(row []float64, x float64, a []float64, index []int32, values, shapes []float64) {
	for p, j := range index {
		product := 1.0
		for i, b := range shapes[p*len(a):][:len(a)] {
			product *= min(a[i], b)
		}
		row[j] += x * values[p] * product * product
	}
}
