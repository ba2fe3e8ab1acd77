package svm

import (
	"context"
	"math"
	"slices"

	"lemango/gonative/calibrate"
	"lemango/gonative/run"
)

// Record is how a model did on the rows that cross-validation held out.
type Record struct {
	// Score is the weighted accuracy, or what [Search.Scorer] said.
	Score float64
	// Right tells for each row whether its class was predicted.
	Right []bool
}

// entrant is one value of C in a race.
type entrant struct {
	c       float64
	running bool
	Record
	scores []float64 // for each row that it was tested on, in the order of race.tested
	seeds  []seeds   // by fold
}

// nearest returns the solution on a fold if there is one, and otherwise that on the first.
func (e *entrant) nearest(fold int) seeds {
	switch {
	case fold < len(e.seeds):
		return e.seeds[fold]
	case len(e.seeds) > 0:
		return e.seeds[0]
	}
	return nil
}

// race is a cross-validation of several Cs, a few folds at a time.
type race struct {
	*sample
	entrants  []*entrant
	tolerance float64
	tested    []int32
}

func (d *sample) race(cs []float64) *race {
	r := &race{sample: d, tolerance: coarseTolerance}
	for _, c := range cs {
		r.entrants = append(r.entrants, &entrant{c: c, running: true, Record: Record{Right: make([]bool, d.matrix.n)}})
	}
	return r
}

func (r *race) running() []*entrant {
	return slices.DeleteFunc(slices.Clone(r.entrants), func(e *entrant) bool { return !e.running })
}

// lap tests the entrants that still run on the folds from first up to end, side by side.
func (r *race) lap(ctx context.Context, first, end int, stage *run.Stage) error {
	running := r.running()
	var cs []float64
	for _, e := range running {
		cs = append(cs, e.c)
	}
	tests, outcomes := make([][]int32, end-first), make([][]outcome, end-first)
	err := run.For(ctx, end-first, func(f int) error {
		t := r.trial(first+f, r.tolerance)
		tests[f], outcomes[f] = t.test, t.run(ctx, cs, running[0].nearest(first+f))
		stage.Add(1)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	for f, test := range tests {
		r.tested = append(r.tested, test...)
		for c, e := range running {
			if c >= len(outcomes[f]) || !e.running {
				e.running, e.Score = false, math.NaN()
				continue
			}
			o := outcomes[f][c]
			if first+f == len(e.seeds) {
				e.seeds = append(e.seeds, o.seeds)
			}
			e.scores = append(e.scores, o.scores...)
			for place, i := range test {
				e.Right[i] = o.right[place]
			}
		}
	}
	for _, e := range r.running() {
		e.Score = r.accuracy(e.Right)
	}
	return nil
}

// accuracy returns the weighted share of the rows tested so far that are right.
func (r *race) accuracy(right []bool) float64 {
	sum, total := 0.0, 0.0
	for _, i := range r.tested {
		total += r.weights[i]
		if right[i] {
			sum += r.weights[i]
		}
	}
	return sum / max(total, math.SmallestNonzeroFloat64)
}

// hopeless is the number of standard deviations by which an entrant must trail to be abandoned.
const hopeless = 3

// trails reports whether the second of two classifiers is hopelessly behind.
//
// Let d_i be ± the weight of a row that just one of them has right. After a share f of
// the rows, their sum D predicts the final difference to be D/f, with a variance of
// (1 − f)·Σ d_i² / f². This is McNemar's test on a finite population.
func (r *race) trails(leader, right []bool) bool {
	lead, variance := 0.0, 0.0
	for _, i := range r.tested {
		if leader[i] == right[i] {
			continue
		}
		variance += r.weights[i] * r.weights[i]
		if leader[i] {
			lead += r.weights[i]
		} else {
			lead -= r.weights[i]
		}
	}
	left := 1 - float64(len(r.tested))/float64(len(r.rows))
	return lead > hopeless*math.Sqrt(variance*left)
}

// abandon stops the entrants that are hopelessly behind the best of them, or behind the rival.
func (r *race) abandon(rival *Record) {
	leader := r.best()
	for _, e := range r.running() {
		behindRival := rival != nil && rival.Right != nil && r.trails(rival.Right, e.Right)
		if behindRival || r.trails(leader.Right, e.Right) {
			e.running = false
		}
	}
}

// closeCall, over the root of the number of rows, is about twice the deviation of a coarse accuracy from the exact one.
const closeCall = 0.1

// runOff tests the entrants that are close to the best, and to the rival, once more at libsvm's tolerance.
func (r *race) runOff(ctx context.Context, folds int, rival *Record) error {
	bar := r.best().Score
	if rival != nil {
		bar = max(bar, rival.Score)
	}
	for _, e := range r.running() {
		e.running = e.Score >= bar-closeCall/math.Sqrt(float64(len(r.rows)))
		e.scores = nil
	}
	if r.best() == nil {
		return nil
	}
	r.tolerance, r.tested = tolerance, nil
	return r.lap(ctx, 0, folds, run.Begin(ctx, "choosing", float64(folds)))
}

// best returns the running entrant with the highest score, the least C of those that tie, or nil.
func (r *race) best() (best *entrant) {
	for _, e := range r.running() {
		if best == nil || e.Score > best.Score || math.IsNaN(best.Score) && !math.IsNaN(e.Score) {
			best = e
		}
	}
	return best
}

// calibration fits an entrant's held-out scores. It changes no prediction.
func (r *race) calibration(ctx context.Context, e *entrant) (calibrate.Calibration, error) {
	held := calibrate.HeldOut{Questions: 1, Classes: len(r.classes), Scores: e.scores}
	for _, i := range r.tested {
		held.Truth = append(held.Truth, r.places[i])
		held.Weights = append(held.Weights, r.weights[i])
	}
	return calibrate.FitSlopes(ctx, held)
}
