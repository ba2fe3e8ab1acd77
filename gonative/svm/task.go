// Package svm trains C-support vector machines on a kernel matrix, one class
// against one, and chooses C by cross-validation.
//
// It is built for solving thousands of related problems on one matrix:
//
//   - All of them read one shared copy of it (matrix.go, solver.go).
//   - Each C starts from the one before, and each fold from the first (pair.go, trial.go).
//   - Folds are solved coarsely, and a C that has fallen hopelessly behind is
//     abandoned. Only close calls (race.go) and the final fit (search.go) need libsvm's tolerance.
package svm

import (
	"context"

	"lemango/gonative/fold"
	"lemango/gonative/run"
)

// Task is a classification of the rows of a matrix.
type Task struct {
	Matrix  *Matrix
	Classes []int32 // per row; any numbers
	// Weights has one per class, in the classes' increasing order, and RowWeights one per row.
	// Both multiply C and weigh the accuracy that chooses it. Either may be nil.
	Weights, RowWeights []float64
	// Cs holds the candidates, in increasing order. If it is nil, they are 0.001, 0.01, …, 1000,
	// divided by the power of ten nearest to the mean of weight times k(x, x).
	Cs []float64
}

// Folds is [fold.Deal] without groups or a seed, for [Task.Fit]. Less than one fold counts as one.
func Folds(classes []int32, k int) []int32 {
	folds, _ := fold.Deal(classes, nil, max(k, 1), 0) // it has no other way to fail
	return folds
}

// Fit trains one model for each split, which is as [Search.Folds].
func (t *Task) Fit(ctx context.Context, splits ...[]int32) ([]*Model, error) {
	models := make([]*Model, len(splits))
	return models, Each(ctx, len(splits), func(ctx context.Context, s int) (err error) {
		models[s], err = (&Search{Task: *t, Folds: splits[s]}).Run(ctx)
		return err
	})
}

// Each runs n searches side by side. Each one's context has its share of the threads.
func Each(ctx context.Context, n int, search func(ctx context.Context, s int) error) error {
	if n == 1 {
		return search(ctx, 0)
	}
	stage := run.Begin(ctx, "training", float64(n))
	share := run.WithWorkers(run.WithProgress(ctx, nil), max(1, run.Workers(ctx)/max(1, n)))
	return run.For(ctx, n, func(s int) error {
		defer stage.Add(1)
		return search(share, s)
	})
}
