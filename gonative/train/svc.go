package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"lemango/gonative/calibrate"
	"lemango/gonative/fold"
	"lemango/gonative/graph"
	"lemango/gonative/kernel"
	"lemango/gonative/model"
	"lemango/gonative/svm"
)

// SVCOptions are parameters of Python's KernelSVC. The zero value has its defaults.
type SVCOptions struct {
	// Kernel is Weisfeiler–Leman if it is nil.
	Kernel *kernel.Kernel `json:"kernel,omitempty"`
	// Cs are the values of C to try. Without any, they are those of [svm.Task].
	Cs []float64 `json:"Cs,omitempty"`
	// Folds is the number of folds that choose C and calibrate probabilities; 0 stands for 10.
	Folds int `json:"cv,omitempty"`
	// ClassWeight is empty, or "balanced" to give every class the same weight in all.
	ClassWeight string `json:"class_weight,omitempty"`
	// Seed fixes the folds.
	Seed uint64 `json:"random_state"`
}

// SVC trains a support vector classifier on a class per graph, and chooses C by cross-validation.
func SVC[C Class](ctx context.Context, graphs *graph.Collection, classes []C, options SVCOptions) (*model.Object, error) {
	names, numbers, err := encode(graphs, classes)
	if err != nil {
		return nil, err
	}
	fitted, err := fitKernel(ctx, options.Kernel, graphs)
	if err != nil {
		return nil, err
	}
	task, err := newTask(ctx, fitted, graphs, numbers)
	if err != nil {
		return nil, err
	}
	m, err := task.solve(ctx, options, nil)
	if err != nil {
		return nil, err
	}
	state := &model.SVC{Classes: names, Machines: model.MachinesOf(m), Calibration: m.Calibration}
	if state.Calibration == nil {
		state.Calibration = calibrate.Identity(1, len(names.Names))
	}
	state.BestScore = model.Score(m.Score)
	if len(options.Cs) == 1 {
		state.BestScore = model.Score(math.NaN())
	}
	if state.BestParams, err = parametersOf(members{"C": m.C}); err != nil {
		return nil, err
	}
	if err := setKernel(&state.Kernel, fitted, graphs.Take(keepSupport(state)), model.ReadingOf(graphs)); err != nil {
		return nil, err
	}
	return newObject("KernelSVC", options, graphs, state)
}

// keepSupport numbers the machines' graphs among the support graphs alone, and returns those.
func keepSupport(s *model.SVC) (rows []int) {
	s.Support = slices.Compact(slices.Sorted(slices.Values(s.Machines.Support)))
	for i, row := range s.Machines.Support {
		place, _ := slices.BinarySearch(s.Support, row)
		s.Machines.Support[i] = int32(place)
	}
	for _, row := range s.Support {
		rows = append(rows, int(row))
	}
	return rows
}

// task is a kernel matrix with a class per row.
type task struct {
	kernel  []float64
	matrix  *svm.Matrix
	classes []int32
}

func newTask(ctx context.Context, fitted *kernel.Fitted, graphs *graph.Collection, classes []int32) (*task, error) {
	values, err := matrixOf(ctx, fitted, graphs, 1.5)
	if err != nil {
		return nil, err
	}
	matrix, err := svm.NewMatrix(ctx, values, graphs.Len())
	return &task{values, matrix, classes}, err
}

// solve trains on all rows but the tested ones, which are in increasing order.
func (t *task) solve(ctx context.Context, options SVCOptions, tested []int) (*svm.Model, error) {
	folds := cmp.Or(options.Folds, 10)
	if folds < 2 {
		return nil, fmt.Errorf("cv must be at least 2, not %d", folds)
	}
	if options.ClassWeight != "" && options.ClassWeight != "balanced" {
		return nil, fmt.Errorf(`class_weight must be "balanced" or left out, not %q`, options.ClassWeight)
	}
	rows, sizes := allBut(len(t.classes), tested), map[int32]float64{}
	strata := make([]int32, len(rows))
	for place, i := range rows {
		strata[place] = t.classes[i]
		sizes[t.classes[i]]++
	}
	dealt, err := fold.Deal(strata, nil, folds, options.Seed)
	if err != nil {
		return nil, err
	}
	search := svm.Search{
		Task:     svm.Task{Matrix: t.matrix, Classes: t.classes, RowWeights: slices.Repeat([]float64{1}, len(t.classes))},
		Folds:    slices.Repeat([]int32{-1}, len(t.classes)),
		Unscored: len(options.Cs) == 1,
	}
	if len(options.Cs) > 0 {
		search.Cs = slices.Compact(slices.Sorted(slices.Values(options.Cs)))
	}
	for place, i := range rows {
		search.Folds[i] = dealt[place]
		if options.ClassWeight != "" {
			search.RowWeights[i] = float64(len(rows)) / (float64(len(sizes)) * sizes[t.classes[i]])
		}
	}
	return search.Run(ctx)
}

// allBut returns the numbers below n that are not among those left out, which are in increasing order.
func allBut(n int, leftOut []int) (rows []int) {
	for i := range n {
		if _, found := slices.BinarySearch(leftOut, i); !found {
			rows = append(rows, i)
		}
	}
	return rows
}
