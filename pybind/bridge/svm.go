package bridge

import (
	"context"

	"lemango/gonative/model"
	"lemango/gonative/run"
	"lemango/gonative/svm"
)

func init() {
	register("svm_fit", svmFit)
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
		results[s] = map[string]any{"C": models[s].C, "score": models[s].Score, "predicted": predicted, "machines": model.MachinesOf(models[s])}
		return nil
	})
}
