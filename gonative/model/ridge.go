package model

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/graph"
)

func init() { kinds["KernelRidge"] = func() State { return &Ridge{} } }

// Ridge is a fitted KernelRidge. It predicts Intercept + Σ k(x, graph j)·Dual[j].
type Ridge struct {
	onKernel
	Dual        graph.Attributes `json:"dual_coef"` // by graph of the kernel and by target
	Intercept   []float64        `json:"intercept"`
	TargetShape TargetShape      `json:"target_shape"`
	// Weights has each graph's weight for each target, 0 where that was not measured. If it is absent, all are 1.
	Weights graph.Attributes `json:"sample_weight"`
	Search
}

func (r *Ridge) check() error {
	if err := errors.Join(r.checkKernel(), r.TargetShape.check(len(r.Intercept))); err != nil {
		return err
	}
	if !hasShape(r.Dual, r.size(), len(r.Intercept)) || !finite(r.Intercept...) {
		return errors.New("dual_coef must have a finite number for each graph and target, and intercept one for each target")
	}
	negative := func(w float64) bool { return w < 0 }
	if r.Weights.Dim > 0 && (!hasShape(r.Weights, r.size(), len(r.Intercept)) || slices.ContainsFunc(r.Weights.Data, negative)) {
		return errors.New("sample_weight must have a number of at least 0 for each graph and target")
	}
	return nil
}

// hasShape reports whether a is a matrix of finite numbers of that shape.
func hasShape(a graph.Attributes, rows, columns int) bool {
	return a.Dim == columns && len(a.Data) == rows*columns && finite(a.Data...)
}

func (r *Ridge) targetShape() TargetShape { return r.TargetShape }

func (r *Ridge) widths() map[Output]int { return map[Output]int{Values: len(r.Intercept)} }

func (r *Ridge) predict(ctx context.Context, graphs *graph.Collection, results Results) error {
	return r.Kernel.Fitted.Rows(ctx, graphs, func(i int, row []float64) error {
		values := slices.Clone(r.Intercept)
		addProduct(values, row, r.Dual)
		results.set(Values, i, values...)
		return nil
	})
}

// addProduct adds the product of a row and a matrix to sum.
func addProduct(sum, row []float64, matrix graph.Attributes) {
	if matrix.Dim == 1 {
		sum[0] += floats.Dot(row, matrix.Data)
		return
	}
	for j, k := range row {
		floats.AddScaled(sum, k, matrix.Row(j))
	}
}
