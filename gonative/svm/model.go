package svm

import (
	"fmt"
	"math"
	"sync"

	"lemango/gonative/calibrate"
)

// Machine separates two classes: the first if Σ Coefficients[s]·k(x, Support[s]) + Intercept > 0.
type Machine struct {
	Support      []int32 // rows of the training matrix
	Coefficients []float64
	Intercept    float64
}

// Model is a trained classifier. It must not change once it has predicted.
type Model struct {
	Classes []int32 // in increasing order
	Rows    int     // of the training matrix
	// Machines has one for each pair of places in Classes: (0, 1), (0, 2), …, (1, 2), ….
	Machines []Machine
	// Calibration is for the result of [ClassScores]. It is nil if there was no cross-validation.
	Calibration calibrate.Calibration

	C float64
	// Record is how well C did in cross-validation.
	Record
	// Cs holds the values that were tried, and Scores how each did. One that fell hopelessly
	// behind has its score on the folds until then, and one that did not converge has NaN.
	Cs, Scores []float64

	tabulate sync.Once
	table    *table // of Machines, from the first prediction on
}

// Predict returns the class with the most votes, the lowest of those that tie,
// given a graph's kernel with each row of the training matrix. If decisions is
// not nil, it receives the value of each machine.
func (m *Model) Predict(kernel, decisions []float64) (int32, error) {
	if decisions == nil {
		decisions = make([]float64, len(m.Machines))
	}
	if err := m.Decide(kernel, decisions); err != nil {
		return 0, err
	}
	return m.Classes[ClassScores(make([]float64, len(m.Classes)), decisions, len(m.Classes))], nil
}

// Decide writes the value of each machine, given a graph's kernel with each row of the training matrix.
func (m *Model) Decide(kernel, decisions []float64) error {
	if len(kernel) != m.Rows {
		return fmt.Errorf("the kernel row has %d entries, but there were %d training graphs", len(kernel), m.Rows)
	}
	if len(decisions) < len(m.Machines) {
		return fmt.Errorf("there is room for %d decision values, but there are %d", len(decisions), len(m.Machines))
	}
	for i, x := range kernel {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("entry %d of the kernel row is %v", i, x)
		}
	}
	m.tabulate.Do(func() { m.table = newTable(m.Machines, len(m.Classes)) })
	if m.table != nil {
		m.table.decide(kernel, decisions)
		return nil
	}
	for number, machine := range m.Machines {
		value := machine.Intercept
		for s, row := range machine.Support {
			value += machine.Coefficients[s] * kernel[row]
		}
		decisions[number] = value
	}
	return nil
}
