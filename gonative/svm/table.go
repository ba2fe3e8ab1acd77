package svm

import "gonum.org/v1/gonum/floats"

// table lays out the machines of many classes as libsvm does, so that their sums are vectorised.
//
// A support graph of class c has a row of coefficients, one for its machine against each class d.
// Adding these rows, each times its kernel value, gives class c's share of each of its machines.
type table struct {
	members    [][]member // by class
	intercepts []float64
}

type member struct {
	row          int32
	coefficients []float64
}

const (
	// minTabled is the number of classes from which a table is quicker than the machines.
	minTabled = 8
	// maxSparsity is the most entries that a table may have for each one that is not 0.
	maxSparsity = 8
)

// newTable returns nil if a table would not pay.
func newTable(machines []Machine, classes int) *table {
	if classes < minTabled || len(machines) != classes*(classes-1)/2 {
		return nil
	}
	entries := 0
	for _, m := range machines {
		entries += len(m.Support)
	}
	t, room := &table{members: make([][]member, classes)}, maxSparsity*entries
	known := map[[2]int][]float64{} // the coefficients of a class and a row
	for first, second := range pairs(classes) {
		m := machines[len(t.intercepts)]
		t.intercepts = append(t.intercepts, m.Intercept)
		for s, row := range m.Support {
			own, other := first, second
			if m.Coefficients[s] < 0 {
				own, other = second, first
			}
			coefficients := known[[2]int{own, int(row)}]
			if coefficients == nil {
				room -= classes
				if room < 0 {
					return nil
				}
				coefficients = make([]float64, classes)
				known[[2]int{own, int(row)}] = coefficients
				t.members[own] = append(t.members[own], member{row, coefficients})
			}
			coefficients[other] += m.Coefficients[s]
		}
	}
	return t
}

func (t *table) decide(kernel, decisions []float64) {
	copy(decisions, t.intercepts)
	k := len(t.members)
	shares := make([]float64, k)
	for c, members := range t.members {
		clear(shares)
		for _, m := range members {
			floats.AddScaled(shares, kernel[m.row], m.coefficients)
		}
		start := 0 // the number of the machine (d, d+1)
		for d, share := range shares[:c] {
			decisions[start+c-d-1] += share
			start += k - d - 1
		}
		floats.Add(decisions[start:][:k-c-1], shares[c+1:])
	}
}
