package svm

import (
	"errors"
	"fmt"
	"slices"
)

// sample is the rows that a search trains on, checked.
type sample struct {
	matrix  *Matrix
	classes []int32 // the distinct ones
	rows    []int32
	scale   float64 // of the matrix on these rows

	// By row of the matrix.
	places  []int32 // of its class in classes
	weights []float64
	folds   []int32
}

// maxClasses bounds the number of classes, whose pairs each need a machine.
const maxClasses = 1000

func notPositive(x float64) bool { return !(x > 0 && x < 1e100) }

func (s *Search) check() error {
	if s.Matrix == nil {
		return errors.New("there is no matrix")
	}
	n := s.Matrix.n
	switch {
	case len(s.Classes) != n:
		return fmt.Errorf("there are %d classes for %d rows", len(s.Classes), n)
	case len(s.Folds) != n || slices.Max(s.Folds) < 0 || int(slices.Max(s.Folds)) >= n:
		return errors.New("a split must give each row a fold, and some row one that is not negative")
	case s.RowWeights != nil && len(s.RowWeights) != n:
		return fmt.Errorf("there are %d weights for %d rows", len(s.RowWeights), n)
	case s.Cs != nil && (len(s.Cs) == 0 || !slices.IsSorted(s.Cs) || slices.ContainsFunc(s.Cs, notPositive)):
		return errors.New("the values of Cs must be positive, finite and in increasing order")
	case s.Rival != nil && s.Rival.Right != nil && len(s.Rival.Right) != n:
		return errors.New("the rival's record is of another matrix")
	}
	return nil
}

func (s *Search) sample() (*sample, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	n := s.Matrix.n
	d := &sample{matrix: s.Matrix, classes: slices.Clone(s.Known), places: make([]int32, n), weights: make([]float64, n), folds: s.Folds}
	for i, fold := range s.Folds {
		if fold >= 0 {
			d.rows = append(d.rows, int32(i))
			d.classes = append(d.classes, s.Classes[i])
		}
	}
	slices.Sort(d.classes)
	d.classes = slices.Clone(slices.Compact(d.classes))
	if len(d.classes) < 2 || len(d.classes) > maxClasses {
		return nil, fmt.Errorf("an SVM takes 2 to %d classes, but there are %d", maxClasses, len(d.classes))
	}
	if s.Weights != nil && len(s.Weights) != len(d.classes) {
		return nil, fmt.Errorf("there are %d weights for %d classes", len(s.Weights), len(d.classes))
	}
	for _, i := range d.rows {
		place, _ := slices.BinarySearch(d.classes, s.Classes[i])
		d.places[i], d.weights[i] = int32(place), 1
		if s.Weights != nil {
			d.weights[i] *= s.Weights[place]
		}
		if s.RowWeights != nil {
			d.weights[i] *= s.RowWeights[i]
		}
		if notPositive(d.weights[i]) {
			return nil, fmt.Errorf("class_weight and the rows' own weights must be positive and finite, but row %d weighs %v", i, d.weights[i])
		}
	}
	d.scale = s.Matrix.scale(d.rows, d.weights)
	return d, nil
}

// split returns the rows outside a fold, by class, and the rows in it.
func (d *sample) split(fold int) (train [][]int32, test []int32) {
	train = make([][]int32, len(d.classes))
	for _, i := range d.rows {
		if int(d.folds[i]) == fold {
			test = append(test, i)
		} else {
			train[d.places[i]] = append(train[d.places[i]], i)
		}
	}
	return train, test
}
