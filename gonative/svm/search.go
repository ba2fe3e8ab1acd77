package svm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"lemango/gonative/calibrate"
	"lemango/gonative/run"
)

var (
	// ErrNotConverged marks a search in which no C could be solved.
	ErrNotConverged = errors.New("the SVM did not converge")
	// ErrBeaten marks a search in which no C did as well as the rival.
	ErrBeaten = errors.New("the rival is better")
)

// Search chooses C for some rows of a task, and trains on them.
type Search struct {
	Task
	// Folds gives each row its fold, from 0, or -1 to leave it out; the class of such a row plays
	// no part. With one fold there is no cross-validation, and the first C is taken.
	Folds []int32
	// Known lists classes that the model has even if none of their rows train.
	Known []int32
	// Scorer, if not nil, judges each C in place of the accuracy, by its calibrated
	// answers for these rows, each from the fold that held it out. Higher is better.
	Scorer func(rows []int32, answers calibrate.Answers) (float64, error)
	// Rival, if not nil, is the record of another kernel on the same folds, which must be matched.
	Rival *Record
	// Unscored says that nothing depends on the score. With a single C, only
	// as many folds are then tested as the calibration needs.
	Unscored bool
	// Exhaustive tests every C on every fold. Set it if one fold says little about the next, as with groups.
	Exhaustive bool
}

// Run returns the model of the C with the best score, the least of those that tie.
// A C for which the solver does not converge is dropped, with all larger ones.
func (s *Search) Run(ctx context.Context) (*Model, error) {
	d, err := s.sample()
	if err != nil {
		return nil, err
	}
	cs := s.Cs
	if cs == nil {
		cs = defaultCs(d.scale)
	}
	for tried := len(cs); tried > 0; {
		r := d.race(cs[:tried])
		if err := s.crossValidate(ctx, r); err != nil {
			return nil, err
		}
		best := r.best()
		unsolved := slices.IndexFunc(r.entrants, func(e *entrant) bool { return math.IsNaN(e.Score) })
		if best == nil && unsolved >= 0 { // smaller Cs may have been abandoned in its favour
			tried = unsolved
			continue
		}
		if best == nil || s.Rival != nil && best.Score < s.Rival.Score {
			return nil, ErrBeaten
		}
		machines, err := d.train(ctx, best)
		if err == nil {
			return r.model(ctx, best, machines, cs)
		}
		if !errors.Is(err, ErrNotConverged) {
			return nil, err
		}
		tried = slices.Index(r.entrants, best)
	}
	return nil, fmt.Errorf("%w for C = %g on a kernel with values of about %g; normalise the kernel, or give smaller Cs or none",
		ErrNotConverged, cs[0], d.scale)
}

func defaultCs(scale float64) (cs []float64) {
	shift := int(math.Round(math.Log10(scale)))
	for power := -3; power <= 3; power++ {
		cs = append(cs, math.Pow10(power-shift))
	}
	return cs
}

// crossValidate runs the race. Its laps have 1, 2, 4, … folds, however many threads there are.
func (s *Search) crossValidate(ctx context.Context, r *race) error {
	folds := int(slices.Max(s.Folds)) + 1
	if folds == 1 {
		return nil
	}
	if s.Unscored && !s.Exhaustive && len(r.entrants) == 1 {
		folds = r.foldsToCalibrate(folds)
	}
	stage := run.Begin(ctx, "training", float64(folds))
	for first := 0; first < folds && r.best() != nil; first = 2*first + 1 {
		if err := r.lap(ctx, first, min(2*first+1, folds), stage); err != nil {
			return err
		}
		if s.Scorer == nil && !s.Exhaustive && 2*first+1 < folds {
			r.abandon(s.Rival)
		}
	}
	switch {
	case s.Scorer != nil:
		return s.judge(ctx, r)
	case s.Unscored || r.best() == nil:
		return nil
	}
	return r.runOff(ctx, folds, s.Rival)
}

// judge has the scorer replace the accuracy of each C.
func (s *Search) judge(ctx context.Context, r *race) error {
	for _, e := range r.running() {
		calibration, err := r.calibration(ctx, e)
		if err != nil {
			return err
		}
		answers, err := calibration.Apply(e.scores)
		if err != nil {
			return err
		}
		e.Score, err = s.Scorer(r.tested, answers)
		if err != nil {
			return err
		}
	}
	return nil
}

const (
	// enoughToCalibrate is a number of rows outside the largest class that fixes a slope to about a tenth.
	enoughToCalibrate = 200
	// machinesToCalibrate bounds those that are trained for a calibration alone, beyond the first fold's.
	machinesToCalibrate = 20_000
)

func (d *sample) foldsToCalibrate(folds int) int {
	sizes := make([]int, len(d.classes))
	for _, i := range d.rows {
		sizes[d.places[i]]++
	}
	others := max(1, len(d.rows)-slices.Max(sizes))
	enough := (enoughToCalibrate*folds + others - 1) / others
	affordable := 1 + machinesToCalibrate/(len(d.classes)*(len(d.classes)-1)/2)
	return min(folds, enough, affordable)
}

// train solves every pair of classes on all rows, to libsvm's tolerance.
func (d *sample) train(ctx context.Context, e *entrant) ([]Machine, error) {
	rows, _ := d.split(-1)
	byFirst := make([][]Machine, len(d.classes))
	err := run.For(ctx, len(d.classes), func(first int) error {
		p := spare.Get().(*pair)
		defer p.release()
		for second := first + 1; second < len(d.classes); second++ {
			p.start(d.matrix, rows[first], rows[second], d.weights)
			p.raise(e.c)
			p.seed(e.nearest(0)[[2]int{first, second}])
			steps := maxSteps
			converged := p.solve(ctx, tolerance, &steps)
			if err := ctx.Err(); err != nil {
				return err
			}
			machine := p.machine()
			if !converged || d.matrix.spoilt(machine) {
				return ErrNotConverged
			}
			byFirst[first] = append(byFirst[first], machine)
		}
		return nil
	})
	return slices.Concat(byFirst...), err
}

func (r *race) model(ctx context.Context, best *entrant, machines []Machine, cs []float64) (m *Model, err error) {
	m = &Model{Classes: r.classes, Rows: r.matrix.n, Machines: machines, C: best.c, Record: best.Record, Cs: slices.Clone(cs)}
	m.Scores = slices.Repeat([]float64{math.NaN()}, len(cs))
	for c, e := range r.entrants {
		m.Scores[c] = e.Score
	}
	if len(r.tested) > 0 {
		m.Calibration, err = r.calibration(ctx, best)
	}
	return m, err
}
