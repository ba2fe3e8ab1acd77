package train

import (
	"context"
	"fmt"

	"lemango/gonative/fold"
	"lemango/gonative/graph"
	"lemango/gonative/svm"
)

// CrossValidate returns a kernel's accuracy on each of so many stratified folds: that of
// [SVC] with these options, trained on the other folds. No tested graph reaches a fit, and a
// kernel that learns nothing from its graphs has its matrix computed once.
func CrossValidate[C Class](ctx context.Context, graphs *graph.Collection, classes []C, folds int, options SVCOptions) ([]float64, error) {
	_, numbers, err := encode(graphs, classes)
	if err != nil {
		return nil, err
	}
	if folds < 2 || folds > graphs.Len() {
		return nil, fmt.Errorf("there must be between 2 and %d folds, not %d", graphs.Len(), folds)
	}
	dealt, err := fold.Deal(numbers, nil, folds, options.Seed)
	if err != nil {
		return nil, err
	}
	tested := make([][]int, folds)
	for i, f := range dealt {
		tested[f] = append(tested[f], i)
	}
	fitted, err := fitKernel(ctx, options.Kernel, graphs)
	if err != nil {
		return nil, err
	}
	if fitted.Learns() {
		return refitting(ctx, graphs, numbers, tested, options)
	}
	t, err := newTask(ctx, fitted, graphs, numbers)
	if err != nil {
		return nil, err
	}
	accuracies := make([]float64, folds)
	err = svm.Each(ctx, folds, func(ctx context.Context, f int) (err error) {
		accuracies[f], err = t.accuracy(ctx, options, tested[f])
		return err
	})
	if err != nil {
		return nil, err
	}
	return accuracies, nil
}

// refitting fits the kernel, and computes its matrix, for each fold.
func refitting(ctx context.Context, graphs *graph.Collection, classes []int32, tested [][]int, options SVCOptions) ([]float64, error) {
	accuracies := make([]float64, len(tested))
	for f, rows := range tested {
		fitted, err := fitKernel(ctx, options.Kernel, graphs.Take(allBut(graphs.Len(), rows)))
		if err != nil {
			return nil, err
		}
		t, err := newTask(ctx, fitted, graphs, classes)
		if err != nil {
			return nil, err
		}
		if accuracies[f], err = t.accuracy(ctx, options, rows); err != nil {
			return nil, err
		}
	}
	return accuracies, nil
}

func (t *task) accuracy(ctx context.Context, options SVCOptions, tested []int) (float64, error) {
	m, err := t.solve(ctx, options, tested)
	if err != nil {
		return 0, err
	}
	n, right := len(t.classes), 0
	for _, i := range tested {
		class, err := m.Predict(t.kernel[i*n:][:n], nil)
		if err != nil {
			return 0, err
		}
		if class == t.classes[i] {
			right++
		}
	}
	return float64(right) / float64(len(tested)), nil
}
