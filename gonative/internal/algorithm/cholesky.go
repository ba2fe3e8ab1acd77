package algorithm

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Triangle is the lower half of a symmetric or a triangular matrix, row after row.
type Triangle []float64

// TriangleSize returns the length of a [Triangle] of n rows.
func TriangleSize(n int) int { return n * (n + 1) / 2 }

// Row returns the entries of row i up to the diagonal.
func (t Triangle) Row(i int) []float64 { return t[TriangleSize(i):][:i+1] }

// FactorRow replaces row i of a positive definite matrix by that of its Cholesky
// factor, once the rows above it have been, and returns its last entry. That is NaN
// if rounding has left the matrix indefinite. Going by rows lets a caller stop
// between them, and on ten rows is several times as fast as a call of LAPACK.
func (t Triangle) FactorRow(i int) float64 {
	row := t.Row(i)
	for j := range i {
		above := t.Row(j)
		row[j] = (row[j] - dot(row[:j], above)) / above[j]
	}
	row[i] = math.Sqrt(row[i] - dot(row[:i], row))
	return row[i]
}

// dot takes as many entries as a has.
func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	if len(a) > 16 {
		return floats.Dot(a, b)
	}
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}
