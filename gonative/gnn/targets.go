package gnn

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"lemango/gonative/fold"
	"lemango/gonative/graph"
)

// Targets is what a network learns to predict. Set Classes or Values.
type Targets struct {
	// Classes has each graph's class, numbered from 0. With Tasks above 1 it has a
	// row of so many for each graph: 0 for no, 1 for yes and -1 for not measured.
	Classes []int32 `json:"classes"`
	Tasks   int     `json:"tasks"`
	// ClassWeights is optional. With several tasks, it has two for each.
	ClassWeights []float64 `json:"class_weights"`
	// Values has a row per graph, in which NaN means not measured.
	Values graph.Attributes `json:"values"`

	// Weights is optional, and has one per graph. A graph of weight 0 is left out.
	Weights []float64 `json:"weights"`
	// Groups is optional. The graphs of a group are all held out for validation, or none is.
	Groups []int32 `json:"groups"`
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

func (t Targets) regression() bool { return len(t.Classes) == 0 }

// columns returns the number of entries that a graph has in Classes or Values.
func (t Targets) columns() int {
	if t.regression() {
		return t.Values.Dim
	}
	return max(1, t.Tasks)
}

func (t Targets) check(graphs int) error {
	infinite := slices.IndexFunc(t.Values.Data, func(x float64) bool { return math.IsInf(x, 0) })
	switch {
	case graphs == 0:
		return errors.New("there are no graphs to learn from")
	case t.columns() < 1 || t.columns() > math.MaxInt32 || len(t.Classes)+len(t.Values.Data) != graphs*t.columns():
		return fmt.Errorf("each of the %d graphs needs a class or a row of targets", graphs)
	case infinite >= 0:
		return fmt.Errorf("the target of graph %d is not finite", infinite/t.columns())
	case len(t.Weights) > 0 && len(t.Weights) != graphs, len(t.Groups) > 0 && len(t.Groups) != graphs:
		return fmt.Errorf("there are %d graphs, but %d weights and %d groups", graphs, len(t.Weights), len(t.Groups))
	case slices.ContainsFunc(t.Weights, func(w float64) bool { return w < 0 || notFinite(w) }):
		return errors.New("the graphs' weights must be finite and not negative")
	case t.regression():
		return nil
	}
	least, most := slices.Min(t.Classes), int(slices.Max(t.Classes))
	weights := most + 1
	if t.Tasks > 1 {
		weights = 2 * t.Tasks
	}
	switch {
	case t.Tasks > 1 && (least < -1 || most > 1):
		return errors.New("with several tasks, each class must be 0, 1, or -1 for not measured")
	case t.Tasks <= 1 && (least < 0 || most >= 1<<20):
		return fmt.Errorf("classes must be numbered from 0, but they run from %d to %d", least, most)
	case len(t.ClassWeights) > 0 && len(t.ClassWeights) < weights,
		slices.ContainsFunc(t.ClassWeights, func(w float64) bool { return w <= 0 || notFinite(w) }):
		return errors.New("class_weight must give each class a positive weight")
	}
	return nil
}

// outputs returns the number of outputs that the targets call for.
func (t Targets) outputs() int {
	if t.regression() || t.Tasks > 1 {
		return t.columns()
	}
	return max(2, int(slices.Max(t.Classes))+1)
}

// suit reports targets that the model's outputs cannot be compared with.
func (t Targets) suit(m *Model) error {
	oneClass := !t.regression() && t.Tasks <= 1
	if t.regression() != m.regression() || max(1, t.Tasks) != max(1, m.Tasks) || t.outputs() > m.Outputs || !oneClass && t.outputs() != m.Outputs {
		return errors.New("the targets have other tasks or classes than the network")
	}
	return nil
}

// target is what one example should give.
type target struct {
	classes      []int32
	classWeights []float64
	values       []float64 // as they were given
	weight       float64   // 0 if nothing is known of the graph
}

// assign gives the examples their targets.
func (t Targets) assign(examples []*example) {
	for i, x := range examples {
		x.target = target{classWeights: t.ClassWeights}
		var known bool
		if t.regression() {
			x.values = t.Values.Row(i)
			known = slices.ContainsFunc(x.values, func(y float64) bool { return !math.IsNaN(y) })
		} else {
			x.classes = t.Classes[i*t.columns():][:t.columns()]
			known = slices.Max(x.classes) >= 0
		}
		if known && len(t.Weights) > 0 {
			x.weight = t.Weights[i]
		} else if known {
			x.weight = 1
		}
	}
}

// classWeight returns the weight of the graph's class in a task, or 0 if that is unknown.
func (t *target) classWeight(task int) float64 {
	switch {
	case t.classes[task] < 0:
		return 0
	case len(t.classWeights) == 0:
		return 1
	}
	return t.classWeights[2*task+int(t.classes[task])]
}

// totalWeight is what the sum of the examples' losses is divided by.
func totalWeight(examples []*example) (total float64) {
	for _, x := range examples {
		if len(x.classes) == 1 {
			total += x.weight * x.classWeight(0)
		} else {
			total += x.weight
		}
	}
	return total
}

// split holds out a fraction of the examples, evenly over the classes. It leaves out those without weight.
func split(examples []*example, groups []int32, fraction float64, seed uint64) (train, validation []*example, err error) {
	var (
		kept               []*example
		strata, keptGroups []int32
	)
	for i, x := range examples {
		if x.weight == 0 {
			continue
		}
		kept, strata = append(kept, x), append(strata, 0)
		if len(x.classes) == 1 {
			strata[len(strata)-1] = x.classes[0]
		}
		if len(groups) > 0 {
			keptGroups = append(keptGroups, groups[i])
		}
	}
	if len(kept) == 0 {
		return nil, nil, errors.New("no graph has both a target and a positive weight")
	}
	trainRows, heldRows, err := fold.HoldOut(strata, keptGroups, fraction, seed)
	take := func(rows []int) (taken []*example) {
		for _, i := range rows {
			taken = append(taken, kept[i])
		}
		return taken
	}
	return take(trainRows), take(heldRows), err
}
