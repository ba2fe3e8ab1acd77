package model

import (
	"context"
	"errors"
	"slices"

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
	Search
}

// Machines holds the machines of an [svm.Model] as the rows of a sparse matrix.
type Machines struct {
	Start        []int64   `json:"start"`
	Support      []int32   `json:"support"`
	Coefficients []float64 `json:"coefficients"`
	Intercepts   []float64 `json:"intercepts"`
}

// MachinesOf packs the machines of m.
func MachinesOf(m *svm.Model) Machines {
	packed := Machines{Start: []int64{0}}
	for _, machine := range m.Machines {
		packed.Support = append(packed.Support, machine.Support...)
		packed.Coefficients = append(packed.Coefficients, machine.Coefficients...)
		packed.Start = append(packed.Start, int64(len(packed.Support)))
		packed.Intercepts = append(packed.Intercepts, machine.Intercept)
	}
	return packed
}

func (m *Machines) check(classes, supportGraphs int) error {
	pairs := classes * (classes - 1) / 2
	switch {
	case len(m.Intercepts) != pairs || len(m.Start) != pairs+1:
		return errors.New("there must be a machine for each pair of classes")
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
	unpacked := &svm.Model{Rows: supportGraphs}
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
	return s.Machines.check(len(s.Classes.Names), s.size())
}

func (s *SVC) classes(int) *Classes { return &s.Classes }

func (s *SVC) widths() map[Output]int {
	return map[Output]int{ClassNumbers: 1, Decisions: len(s.Machines.Intercepts)}
}

func (s *SVC) predict(ctx context.Context, graphs *graph.Collection, results Results) error {
	machines := s.Machines.unpack(len(s.Classes.Names), s.size())
	return s.Kernel.Fitted.Rows(ctx, graphs, func(i int, row []float64) error {
		pairs := make([]float64, len(machines.Machines))
		class, err := machines.Predict(row, pairs)
		results.set(ClassNumbers, i, float64(class))
		if len(pairs) == 1 {
			pairs[0] = -pairs[0] // a machine is positive for its first class
		}
		results.set(Decisions, i, pairs...)
		return err
	})
}
