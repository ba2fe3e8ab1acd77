package algorithm

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Eigenpair is a unit eigenvector with the magnitude of its eigenvalue.
type Eigenpair struct {
	Magnitude float64
	Vector    []float64
}

// Eigenpairs decomposes the symmetric matrix of n rows whose entries are given, largest magnitude first.
func Eigenpairs(n int, entry func(i, j int) float64) ([]Eigenpair, error) {
	if n == 0 {
		return nil, nil
	}
	matrix := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			matrix.SetSym(i, j, entry(i, j))
		}
	}
	var (
		eigen   mat.EigenSym
		vectors mat.Dense
	)
	if sum := mat.Sum(matrix); math.IsNaN(sum-sum) || !eigen.Factorize(matrix, true) {
		return nil, errors.New("an eigendecomposition has failed")
	}
	eigen.VectorsTo(&vectors)
	rows, pairs := mat.DenseCopyOf(vectors.T()), make([]Eigenpair, n)
	for i, value := range eigen.Values(nil) {
		pairs[i] = Eigenpair{math.Abs(value), rows.RawRowView(i)}
	}
	slices.SortStableFunc(pairs, func(a, b Eigenpair) int { return cmp.Compare(b.Magnitude, a.Magnitude) })
	return pairs, nil
}

// sameMagnitude is the share of the largest magnitude by which two must differ. The
// eigenvectors of closer ones would depend on rounding, and so on the order of the rows.
const sameMagnitude = 1e-6

// EndOfTie returns the place of the first pair after pair i that has a smaller magnitude.
func EndOfTie(pairs []Eigenpair, i int) int {
	for i+1 < len(pairs) && pairs[i].Magnitude-pairs[i+1].Magnitude <= sameMagnitude*pairs[0].Magnitude {
		i++
	}
	return i + 1
}

// Rank returns the number of pairs whose magnitude is not, by the same measure, 0.
func Rank(pairs []Eigenpair) int {
	rank := len(pairs)
	for rank > 0 && pairs[rank-1].Magnitude <= sameMagnitude*pairs[0].Magnitude {
		rank--
	}
	return rank
}
