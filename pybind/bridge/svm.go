package bridge

import (
	"context"
	"errors"

	"lemango/gonative/calibrate"
	"lemango/gonative/graph"
	"lemango/gonative/model"
	"lemango/gonative/svm"
)

func init() { register("svm_search", searchSVMs) }

type svmRequest struct {
	Kernel, Cs []float64
	// Ask says that Python scores each C.
	Ask bool
	// These are as in [svm.Search].
	Unscored, Exhaustive bool

	Searches []struct {
		Classes, Known, Folds, Test []int32
		Weights                     []float64
		Rival                       *svm.Record
	}
}

// searchSVMs answers each search with a model, with why it has none, or with nothing if its rival is better.
func searchSVMs(ctx context.Context, r *svmRequest) (any, error) {
	if len(r.Searches) == 0 {
		return nil, errors.New("there is nothing to train")
	}
	matrix, err := svm.NewMatrix(ctx, r.Kernel, len(r.Searches[0].Classes))
	if err != nil {
		return nil, err
	}
	replies := make([]map[string]any, len(r.Searches))
	return replies, svm.Each(ctx, len(replies), func(ctx context.Context, s int) error {
		asked := r.Searches[s]
		search := svm.Search{
			Task:  svm.Task{Matrix: matrix, Classes: asked.Classes, RowWeights: asked.Weights, Cs: r.Cs},
			Folds: asked.Folds, Known: asked.Known, Rival: asked.Rival, Unscored: r.Unscored, Exhaustive: r.Exhaustive,
		}
		if r.Ask {
			search.Scorer = pythonScorer(ctx, s)
		}
		m, err := search.Run(ctx)
		switch {
		case errors.Is(err, svm.ErrBeaten):
			replies[s] = map[string]any{}
		case errors.Is(err, svm.ErrNotConverged):
			replies[s] = map[string]any{"failure": err.Error()}
		case err != nil:
			return err
		default:
			replies[s], err = svmReply(m, r.Kernel, asked.Test)
			return err
		}
		return nil
	})
}

// pythonScorer asks for each score, which travels as an array since it may be NaN.
func pythonScorer(ctx context.Context, search int) func([]int32, calibrate.Answers) (float64, error) {
	return func(rows []int32, answers calibrate.Answers) (float64, error) {
		var score []float64
		if err := ask(ctx, map[string]any{"search": search, "rows": rows, "answers": answers}, &score); err != nil {
			return 0, err
		}
		return score[0], nil
	}
}

// svmReply holds the scores of the rows to test or, if there are none, the machines.
func svmReply(m *svm.Model, kernel []float64, test []int32) (map[string]any, error) {
	reply := map[string]any{"C": m.C, "score": []float64{m.Score}, "right": m.Right, "calibration": m.Calibration}
	if m.Calibration == nil { // a task that is measured for one graph
		reply["calibration"] = calibrate.Identity(1, len(m.Classes))
	}
	if len(test) == 0 {
		reply["machines"] = model.MachinesOf(m)
		return reply, nil
	}
	width := calibrate.Scores(len(m.Classes))
	scores := graph.Attributes{Dim: width, Data: make([]float64, len(test)*width)}
	decisions := make([]float64, len(m.Machines))
	for place, i := range test {
		if err := m.Decide(kernel[int(i)*m.Rows:][:m.Rows], decisions); err != nil {
			return nil, err
		}
		svm.ClassScores(scores.Row(place), decisions, len(m.Classes))
	}
	reply["scores"] = scores
	return reply, nil
}
