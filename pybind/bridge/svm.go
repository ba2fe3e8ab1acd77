package bridge

import (
	"context"
	"errors"
	"slices"

	"lemango/gonative/graph"
	"lemango/gonative/run"
	"lemango/gonative/svm"
)

func init() {
	register("svm_fit", svmFit)
	register("svm_predict", svmPredict)
}

// machines holds a model's machines as the rows of a sparse matrix.
type machines struct {
	Start        []int64   `json:"start"`
	Support      []int32   `json:"support"`
	Coefficients []float64 `json:"coefficients"`
	Intercepts   []float64 `json:"intercepts"`
}

func machinesOf(m *svm.Model) machines {
	w := machines{Start: []int64{0}}
	for _, machine := range m.Machines {
		w.Support, w.Coefficients = append(w.Support, machine.Support...), append(w.Coefficients, machine.Coefficients...)
		w.Start, w.Intercepts = append(w.Start, int64(len(w.Support))), append(w.Intercepts, machine.Intercept)
	}
	return w
}

func (w machines) model(classes, rows int) (*svm.Model, error) {
	if classes < 1 || len(w.Intercepts) != classes*(classes-1)/2 || len(w.Start) != len(w.Intercepts)+1 ||
		!slices.IsSorted(w.Start) || w.Start[0] != 0 || int(w.Start[len(w.Intercepts)]) != len(w.Support) || len(w.Support) != len(w.Coefficients) ||
		slices.ContainsFunc(w.Support, func(i int32) bool { return i < 0 || int(i) >= rows }) {
		return nil, errors.New("the classifier's coefficients do not match its classes and support graphs")
	}
	m := &svm.Model{Rows: rows}
	for class := range int32(classes) {
		m.Classes = append(m.Classes, class)
	}
	for i, intercept := range w.Intercepts {
		lo, hi := w.Start[i], w.Start[i+1]
		m.Machines = append(m.Machines, svm.Machine{Support: w.Support[lo:hi], Coefficients: w.Coefficients[lo:hi], Intercept: intercept})
	}
	return m, nil
}

// svmFit also predicts the rows that each split holds out.
func svmFit(ctx context.Context, r *struct {
	Kernel, Weights, Cs []float64
	Classes             []int32
	Splits              [][]int32
},
) (any, error) {
	n := len(r.Classes)
	matrix, err := svm.NewMatrix(ctx, r.Kernel, n)
	if err != nil {
		return nil, err
	}
	models, err := (&svm.Task{Matrix: matrix, Classes: r.Classes, Weights: r.Weights, Cs: r.Cs}).Fit(ctx, r.Splits...)
	if err != nil {
		return nil, err
	}
	results := make([]any, len(models))
	return results, run.For(ctx, len(models), func(s int) error {
		var predicted []int32
		for i, fold := range r.Splits[s] {
			if fold < 0 {
				class, err := models[s].Predict(r.Kernel[i*n:][:n], nil)
				if err != nil {
					return err
				}
				predicted = append(predicted, class)
			}
		}
		results[s] = map[string]any{"C": models[s].C, "score": models[s].Score, "predicted": predicted, "machines": machinesOf(models[s])}
		return nil
	})
}

func svmPredict(ctx context.Context, r *struct {
	Machines      machines
	Classes, Rows int
	Kernel        graph.Attributes
},
) (any, error) {
	m, err := r.Machines.model(r.Classes, r.Kernel.Dim)
	if err != nil {
		return nil, err
	}
	predicted, decisions := make([]int32, r.Rows), make([]float64, r.Rows*len(m.Machines))
	return []any{predicted, decisions}, run.For(ctx, r.Rows, func(i int) (err error) {
		predicted[i], err = m.Predict(r.Kernel.Row(i), decisions[i*len(m.Machines):])
		return err
	})
}
