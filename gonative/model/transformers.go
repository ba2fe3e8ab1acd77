package model

import (
	"errors"
	"math"
	"slices"

	"lemango/gonative/graph"
)

func init() {
	kinds["FeatureMap"] = func() State { return &FeatureMap{} }
	kinds["Nystroem"] = func() State { return &Nystroem{} }
	kinds["KernelDistance"] = func() State { return &KernelDistance{} }
}

// FeatureMap is a fitted FeatureMap. Its kernel has no graphs.
type FeatureMap struct {
	onKernel
	Vocabulary []uint64 `json:"vocabulary"` // the colour of each column, in increasing order
	Hashed     int      `json:"hashed"`     // if positive, the number of columns in place of a vocabulary
}

func (f *FeatureMap) check() error {
	if f.Hashed < 0 || f.Hashed > math.MaxInt32 || (f.Hashed > 0 && len(f.Vocabulary) > 0) {
		return errors.New("there must be a vocabulary or a number of hashed columns")
	}
	for i := 1; i < len(f.Vocabulary); i++ {
		if f.Vocabulary[i] <= f.Vocabulary[i-1] {
			return errors.New("the vocabulary must be in increasing order")
		}
	}
	return f.checkKernel()
}

// Nystroem is a fitted Nystroem. A graph's features are its kernel with the landmarks, times Normalization.
type Nystroem struct {
	onKernel
	Landmarks     []int64          `json:"component_indices"` // the places of the kernel's graphs among those of fitting
	Normalization graph.Attributes `json:"normalization"`
}

func (n *Nystroem) check() error {
	if n.size() == 0 || len(n.Landmarks) != n.size() || !hasShape(n.Normalization, n.size(), n.size()) {
		return errors.New("each landmark needs an index, and a row and a column of finite numbers in normalization")
	}
	return n.checkKernel()
}

// KernelDistance is a fitted KernelDistance.
type KernelDistance struct {
	onKernel
	Diagonal []float64 `json:"diagonal"` // the kernel of each of its graphs with itself
}

func (d *KernelDistance) check() error {
	if len(d.Diagonal) != d.size() || !finite(d.Diagonal...) || slices.ContainsFunc(d.Diagonal, func(x float64) bool { return x < 0 }) {
		return errors.New("the diagonal must have a finite number, at least 0, for each graph")
	}
	return d.checkKernel()
}
