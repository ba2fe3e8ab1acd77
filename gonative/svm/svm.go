// Package svm trains C-support vector machines on a kernel matrix, one class
// against one, and chooses C by cross-validation.
//
// It is built for solving thousands of related problems on one matrix. All of
// them read one shared copy of it, each C starts from the one before on the same
// rows, and a final fit starts from one of its inner fits.
package svm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// Matrix is a kernel matrix in single precision, in which libsvm also holds it.
// A step is bound by reading two rows, so that nearly doubles the speed.
type Matrix struct {
	n, stride int
	data      []float32
	diagonal  []float32
}

// NewMatrix converts a symmetric n by n matrix, given row by row.
func NewMatrix(ctx context.Context, kernel []float64, n int) (*Matrix, error) {
	if n < 1 || len(kernel)/n != n || len(kernel)%n != 0 {
		return nil, fmt.Errorf("the kernel matrix holds %d numbers, not %d by %d", len(kernel), n, n)
	}
	if err := run.Reserve(ctx, 4*float64(len(kernel)), "training an SVM", "use FeatureMap or Nystroem with a linear model"); err != nil {
		return nil, err
	}
	m := &Matrix{n, padded(n), run.Make[float32](n * padded(n)), make([]float32, n)}
	return m, run.For(ctx, n, func(i int) error {
		row := m.row(i)
		for j, x := range kernel[i*n:][:n] {
			if row[j] = float32(x); !(math.Abs(x) < 1e37) {
				return fmt.Errorf("entry (%d, %d) of the kernel matrix is %v; normalise the kernel", i, j, x)
			}
		}
		m.diagonal[i] = row[i]
		return nil
	})
}

func padded(n int) int { return (n + simd.GradientLanes - 1) / simd.GradientLanes * simd.GradientLanes }

func (m *Matrix) row(i int) []float32 { return m.data[i*m.stride:][:m.stride] }

// Machine separates two classes: the first if Σ Coefficients[s]·k(x, Support[s]) + Intercept > 0.
type Machine struct {
	Support      []int32 // rows of the training matrix
	Coefficients []float64
	Intercept    float64
}

// Model is a trained classifier.
type Model struct {
	Classes int
	// Machines has one for each pair of classes: (0, 1), (0, 2), …, (1, 2), ….
	Machines []Machine
	C        float64
	// Scores holds the cross-validated accuracy of each C, weighted by class.
	Scores []float64
}

// eachPair visits the pairs of classes in the order of [Model.Machines].
func eachPair(classes int, visit func(number int, first, second int32)) {
	number := 0
	for first := range int32(classes) {
		for second := first + 1; second < int32(classes); second++ {
			visit(number, first, second)
			number++
		}
	}
}

// Predict returns the class with the most votes, the lowest of those that tie,
// given a graph's kernel with each row of the training matrix. If decisions is
// not nil, it receives the value of each machine.
func (m *Model) Predict(kernel, decisions []float64) int32 {
	votes := make([]int32, m.Classes)
	eachPair(m.Classes, func(number int, first, second int32) {
		machine := &m.Machines[number]
		value := machine.Intercept
		for s, row := range machine.Support {
			value += machine.Coefficients[s] * kernel[row]
		}
		if decisions != nil {
			decisions[number] = value
		}
		votes[winner(value, first, second)]++
	})
	return mostVoted(votes)
}

func winner(decision float64, first, second int32) int32 {
	if decision > 0 {
		return first
	}
	return second
}

func mostVoted(votes []int32) int32 { return int32(slices.Index(votes, slices.Max(votes))) }

// Task is what all fits on one matrix share.
type Task struct {
	Matrix  *Matrix
	Classes []int32   // per row, numbered from 0
	Weights []float64 // per class, multiplying C; nil for all 1
	Cs      []float64 // the candidates, in increasing order
}

func (t *Task) weight(class int32) float64 {
	if len(t.Weights) == 0 {
		return 1
	}
	return t.Weights[class]
}

// maxClasses bounds the number of classes, whose pairs each need a machine.
const maxClasses = 1000

func (t *Task) check(splits [][]int32) error {
	notPositive := func(x float64) bool { return !(x > 0 && x < 1e100) }
	switch {
	case len(t.Classes) != t.Matrix.n:
		return fmt.Errorf("there are %d classes for %d rows", len(t.Classes), t.Matrix.n)
	case slices.Min(t.Classes) < 0 || slices.Max(t.Classes) >= maxClasses:
		return fmt.Errorf("there may be %d classes, numbered from 0", maxClasses)
	case len(t.Cs) == 0 || !slices.IsSorted(t.Cs) || slices.ContainsFunc(t.Cs, notPositive):
		return errors.New("the values of Cs must be positive, finite and in increasing order")
	case len(t.Weights) > 0 && (len(t.Weights) <= int(slices.Max(t.Classes)) || slices.ContainsFunc(t.Weights, notPositive)):
		return errors.New("class_weight must give each class a positive weight")
	}
	for _, folds := range splits {
		if len(folds) != t.Matrix.n || slices.Max(folds) < 0 || int(slices.Max(folds)) >= len(folds) {
			return errors.New("a split must give each row a fold, and some row one that is not negative")
		}
	}
	return nil
}

// Folds deals the rows of each class in turn into k folds, for [Task.Fit].
func Folds(classes []int32, k int) []int32 {
	order, folds := make([]int, len(classes)), make([]int32, len(classes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return int(classes[i]) - int(classes[j]) })
	for place, i := range order {
		folds[i] = int32(place % max(k, 1))
	}
	return folds
}

// Fit trains one model for each split. A split gives each row its fold, from 0,
// or -1 to hold it out; the class of such a row plays no part. C is chosen by
// cross-validation over the folds, the least of those that tie. With one fold
// there is none, and the first C is taken.
func (t *Task) Fit(ctx context.Context, splits ...[]int32) ([]*Model, error) {
	if err := t.check(splits); err != nil {
		return nil, err
	}
	classes := int(slices.Max(t.Classes)) + 1
	models, trials := make([]*Model, len(splits)), []*trial(nil)
	seeds := make([]*trial, len(splits))
	for s, folds := range splits {
		models[s] = &Model{Classes: classes, Scores: make([]float64, len(t.Cs))}
		for fold, last := int32(0), slices.Max(folds); fold <= last && last > 0; fold++ {
			if trials = append(trials, &trial{split: s, folds: folds, fold: fold}); fold == 0 {
				seeds[s] = trials[len(trials)-1]
			}
		}
	}
	stage := run.Begin(ctx, "training", float64(len(trials)))
	err := run.Each(ctx, len(trials), func() func(int) error {
		p := &pair{}
		return func(i int) error {
			trials[i].run(ctx, t, p, classes)
			stage.Add(1)
			return ctx.Err()
		}
	})
	if err != nil {
		return nil, err
	}
	totals := make([]float64, len(splits))
	for _, trial := range trials {
		totals[trial.split] += trial.total
		for c, correct := range trial.correct {
			models[trial.split].Scores[c] += correct
		}
	}
	return models, run.Each(ctx, len(splits), func() func(int) error {
		p := &pair{}
		return func(s int) error {
			m := models[s]
			best := slices.Index(m.Scores, slices.Max(m.Scores))
			for c := 0; totals[s] > 0 && c < len(m.Scores); c++ {
				m.Scores[c] /= totals[s]
			}
			m.C = t.Cs[best]
			eachPair(classes, func(number int, first, second int32) {
				p.start(t, first, second, func(i int) bool { return splits[s][i] >= 0 })
				p.bound(m.C)
				if seeds[s] != nil {
					seed := seeds[s].machines[best][number]
					for j, i := range seed.Support {
						p.set(int(i), seed.Coefficients[j])
					}
				}
				p.optimize(ctx)
				m.Machines = append(m.Machines, p.machine())
			})
			return ctx.Err()
		}
	})
}

// trial tries every C on all folds but one, and tests on that one.
type trial struct {
	split int
	folds []int32
	fold  int32

	correct  []float64 // by C
	total    float64
	machines [][]Machine // by C; kept for the first fold only
}

func (r *trial) run(ctx context.Context, t *Task, p *pair, classes int) {
	var tested []int
	for i, fold := range r.folds {
		if fold == r.fold {
			tested = append(tested, i)
			r.total += t.weight(t.Classes[i])
		}
	}
	votes := make([]int32, len(t.Cs)*len(tested)*classes)
	r.machines, r.correct = make([][]Machine, len(t.Cs)), make([]float64, len(t.Cs))
	eachPair(classes, func(_ int, first, second int32) {
		if ctx.Err() != nil {
			return
		}
		p.start(t, first, second, func(i int) bool { return r.folds[i] >= 0 && r.folds[i] != r.fold })
		before := 0.0
		for c, cost := range t.Cs {
			p.raise(before, cost)
			p.optimize(ctx)
			intercept := p.intercept()
			for place, i := range tested {
				votes[(c*len(tested)+place)*classes+int(winner(intercept-p.G[i], first, second))]++
			}
			if before = cost; r.fold == 0 {
				r.machines[c] = append(r.machines[c], p.machine())
			}
		}
	})
	for c := range t.Cs {
		for place, i := range tested {
			if mostVoted(votes[(c*len(tested)+place)*classes:][:classes]) == t.Classes[i] {
				r.correct[c] += t.weight(t.Classes[i])
			}
		}
	}
}
