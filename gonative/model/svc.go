package model

import (
	"context"
	"errors"
	"slices"
	"sync"

	"lemango/gonative/calibrate"
	"lemango/gonative/graph"
	"lemango/gonative/svm"
)

func init() { kinds["KernelSVC"] = func() State { return &SVC{} } }

// SVC is a fitted KernelSVC. Its kernel's graphs are the support graphs.
type SVC struct {
	onKernel
	Classes  Classes  `json:"classes"`
	Machines Machines `json:"machines"`
	// Support gives the place of each support graph among the graphs of training.
	Support []int32 `json:"support"`
	// Calibration has a question for each task. Without it there is one task, and no probabilities.
	Calibration calibrate.Calibration `json:"calibration"`
	Search

	unpack   sync.Once
	unpacked *svm.Model // Machines, from first use
}

// Machines holds the machines of an [svm.Model], or of one for each task, as the rows of a sparse matrix.
type Machines struct {
	Start        []int64   `json:"start"`
	Support      []int32   `json:"support"`
	Coefficients []float64 `json:"coefficients"`
	Intercepts   []float64 `json:"intercepts"`
}

// MachinesOf packs the machines of m.
func MachinesOf(m *svm.Model) Machines {
	entries := 0
	for _, machine := range m.Machines {
		entries += len(machine.Support)
	}
	packed := Machines{Start: []int64{0}, Support: make([]int32, 0, entries), Coefficients: make([]float64, 0, entries)}
	for _, machine := range m.Machines {
		packed.Support = append(packed.Support, machine.Support...)
		packed.Coefficients = append(packed.Coefficients, machine.Coefficients...)
		packed.Start = append(packed.Start, int64(len(packed.Support)))
		packed.Intercepts = append(packed.Intercepts, machine.Intercept)
	}
	return packed
}

func (m *Machines) check(tasks, classes, supportGraphs int) error {
	pairs := tasks * classes * (classes - 1) / 2
	switch {
	case len(m.Intercepts) != pairs || len(m.Start) != pairs+1:
		return errors.New("there must be a machine for each task and pair of classes")
	case m.Start[0] != 0 || !slices.IsSorted(m.Start) || int(m.Start[pairs]) != len(m.Support) || len(m.Support) != len(m.Coefficients):
		return errors.New("the machines' offsets do not match their coefficients")
	case slices.ContainsFunc(m.Support, func(i int32) bool { return i < 0 || int(i) >= supportGraphs }):
		return errors.New("a machine names a support graph that is not there")
	case !finite(m.Coefficients...) || !finite(m.Intercepts...):
		return errors.New("the machines' coefficients and intercepts must be finite")
	}
	return nil
}

func (m *Machines) unpack(classes, supportGraphs int) *svm.Model {
	unpacked := &svm.Model{Rows: supportGraphs, Machines: make([]svm.Machine, 0, len(m.Intercepts))}
	for class := range int32(classes) {
		unpacked.Classes = append(unpacked.Classes, class)
	}
	for i, intercept := range m.Intercepts {
		lo, hi := m.Start[i], m.Start[i+1]
		unpacked.Machines = append(unpacked.Machines, svm.Machine{Support: m.Support[lo:hi], Coefficients: m.Coefficients[lo:hi], Intercept: intercept})
	}
	return unpacked
}

func (s *SVC) check() error {
	if err := errors.Join(s.checkKernel(), s.Classes.check()); err != nil {
		return err
	}
	if len(s.Support) != s.size() {
		return errors.New("support must have an entry for each support graph")
	}
	if len(s.Calibration) > 0 {
		if err := s.Calibration.Check(s.tasks(), len(s.Classes.Names)); err != nil {
			return err
		}
	}
	return s.Machines.check(s.tasks(), len(s.Classes.Names), s.size())
}

func (s *SVC) tasks() int { return max(1, len(s.Calibration)) }

func (s *SVC) classes(int) *Classes { return &s.Classes }

func (s *SVC) widths() map[Output]int {
	widths := map[Output]int{
		ClassNumbers:  s.tasks(),
		Decisions:     s.tasks() * calibrate.Scores(len(s.Classes.Names)),
		PairDecisions: len(s.Machines.Intercepts),
	}
	switch {
	case len(s.Calibration) == 1:
		widths[Probabilities] = len(s.Classes.Names)
	case len(s.Calibration) > 1:
		widths[Probabilities] = s.tasks()
	}
	return widths
}

func (s *SVC) predict(ctx context.Context, graphs *graph.Collection, results Results) error {
	classes := len(s.Classes.Names)
	s.unpack.Do(func() { s.unpacked = s.Machines.unpack(classes, s.size()) })
	machines := s.unpacked
	width, pairsPerTask := calibrate.Scores(classes), len(machines.Machines)/s.tasks()
	return s.Kernel.Fitted.Rows(ctx, graphs, func(i int, row []float64) error {
		pairs := make([]float64, len(machines.Machines))
		if err := machines.Decide(row, pairs); err != nil {
			return err
		}
		scores, winners := make([]float64, s.tasks()*width), make([]float64, s.tasks())
		for task := range winners {
			winners[task] = float64(svm.ClassScores(scores[task*width:], pairs[task*pairsPerTask:], classes))
		}
		if classes == 2 { // as in scikit-learn, the value of a lone pair is positive for its second class
			pairs = scores
		}
		results.set(ClassNumbers, i, winners...)
		results.set(Decisions, i, scores...)
		results.set(PairDecisions, i, pairs...)
		if !results.wants(Probabilities) {
			return nil
		}
		answers, err := s.Calibration.Apply(scores)
		results.set(Probabilities, i, answers.Probabilities...)
		return err
	})
}
