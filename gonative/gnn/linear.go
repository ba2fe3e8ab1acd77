package gnn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Many targets, such as a molecule's energy, are nearly a sum over its vertices. A
// network finds such a sum only roughly, and its errors then hide the rest. So a
// regressor may learn what is left after a ridge regression on the counts of labels.

// linearLabels is the number of labels that the regression counts, the most common first.
const linearLabels = 256

// linearShare returns what a vertex of this type adds to a target.
func (m *Model) linearShare(typ int32, task int) float64 {
	if at := int(typ)*m.Outputs + task; at < len(m.Linear) {
		return m.Linear[at]
	}
	return 0
}

func (m *Model) linearPart(x *example, task int) (sum float64) {
	if len(m.Linear) > 0 {
		for _, typ := range x.vertices().types {
			sum += m.linearShare(typ, task)
		}
	}
	return sum
}

// residual is what the network has to learn of a target.
func (m *Model) residual(x *example, task int) float64 { return x.values[task] - m.linearPart(x, task) }

// measureTargets fits the linear start, and standardises what it leaves.
func (m *Model) measureTargets(ctx context.Context, train, validation []*example) error {
	m.Linear, m.Targets = nil, graph.Standard{}
	if m.LinearStart && m.Orders[0] == 1 && len(validation) > 0 {
		rows := min(len(m.Types[0]), linearLabels) + 1
		m.Linear = make([]float64, rows*m.Outputs)
		err := run.For(ctx, m.Outputs, func(task int) error {
			for typ, share := range fitLinear(train, validation, task, rows) {
				m.Linear[typ*m.Outputs+task] = share
			}
			return nil
		})
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(m.Linear, func(share float64) bool { return share != 0 }) {
			m.Linear = nil
		}
	}
	for task := range m.Outputs {
		s := m.standardizeResiduals(train, task)
		if s.Dim() == 0 { // its few values were all held out
			s = m.standardizeResiduals(validation, task)
		}
		if s.Dim() == 0 {
			return fmt.Errorf("no graph has a value for target %d; drop that column", task)
		}
		m.Targets.Mean, m.Targets.Deviation = append(m.Targets.Mean, s.Mean[0]), append(m.Targets.Deviation, s.Deviation[0])
	}
	return nil
}

// scalesSuit reports whether the linear start and the standardisation, which were fitted to
// other examples, leave targets of about the size that the network gives. A few values can
// only show that they are far too large.
func (m *Model) scalesSuit(train []*example) bool {
	for task := range m.Outputs {
		var values []float64
		for _, x := range train {
			if !math.IsNaN(x.values[task]) {
				values = append(values, (m.residual(x, task)-m.Targets.Mean[task])/m.Targets.Deviation[task])
			}
		}
		size := floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
		if size > 20 || len(values) >= 10 && (size > 3 || stat.StdDev(values, nil) < 0.2) {
			return false
		}
	}
	return true
}

func (m *Model) standardizeResiduals(examples []*example, task int) graph.Standard {
	residuals := make([]float64, len(examples))
	for i, x := range examples {
		residuals[i] = m.residual(x, task)
	}
	return graph.Standardize(graph.Attributes{Dim: 1, Data: residuals})
}

// eachRow visits the examples that have a target, with the counts of the columns that they use.
// Column 0 is the constant, in place of unseen labels.
func eachRow(examples []*example, task, columns int, visit func(used []int, counts []float64, y, weight float64)) {
	counts, used := make([]float64, columns), []int{0}
	counts[0] = 1
	for _, x := range examples {
		if math.IsNaN(x.values[task]) {
			continue
		}
		for _, typ := range x.vertices().types {
			if typ == 0 || int(typ) >= columns {
				continue
			}
			if counts[typ] == 0 {
				used = append(used, int(typ))
			}
			counts[typ]++
		}
		visit(used, counts, x.values[task], x.weight)
		for _, column := range used[1:] {
			counts[column] = 0
		}
		used = used[:1]
	}
}

// fitLinear returns each type's share of a target, under the ridge that suits the
// validation graphs best. It returns nil unless that halves their squared error.
func fitLinear(train, validation []*example, task, columns int) (best []float64) {
	gram, moments, rows := mat.NewSymDense(columns, nil), make([]float64, columns), 0.0
	eachRow(train, task, columns, func(used []int, counts []float64, y, weight float64) {
		rows++
		for a, i := range used {
			moments[i] += weight * counts[i] * y
			for _, j := range used[a:] {
				gram.SetSym(i, j, gram.At(i, j)+weight*counts[i]*counts[j])
			}
		}
	})
	squaredError := func(shares []float64) (sum float64) {
		eachRow(validation, task, columns, func(used []int, counts []float64, y, weight float64) {
			for _, i := range used {
				y -= shares[i] * counts[i]
			}
			sum += weight * y * y
		})
		return sum
	}
	constant := make([]float64, columns)
	constant[0] = moments[0] / gram.At(0, 0)
	least, ridged := squaredError(constant)/2, mat.NewSymDense(columns, nil)
	for _, ridge := range []float64{1e-5, 0.1, 1, 10, 100} {
		ridged.CopySym(gram)
		for i := 1; i < columns; i++ {
			ridged.SetSym(i, i, gram.At(i, i)+ridge*gram.At(0, 0)/rows)
		}
		var factor mat.Cholesky
		shares := make([]float64, columns)
		if !factor.Factorize(ridged) || factor.SolveVecTo(mat.NewVecDense(columns, shares), mat.NewVecDense(columns, moments)) != nil {
			continue
		}
		if miss := squaredError(shares); miss < least {
			least, best = miss, shares
			best[0] = 0 // the standardisation takes the constant
		}
	}
	return best
}
