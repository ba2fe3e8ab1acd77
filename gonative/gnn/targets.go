package gnn

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"lemango/gonative/graph"
)

// Targets is what a network learns to predict. Set Classes or Values.
type Targets struct {
	Classes      []int32   // per graph, numbered from 0
	ClassWeights []float64 // optional
	Values       graph.Attributes
}

func (t Targets) check(graphs int) error {
	notFinite := func(x float64) bool { return math.IsNaN(x - x) }
	switch {
	case graphs == 0:
		return errors.New("there are no graphs to learn from")
	case t.Classes == nil && (t.Values.Dim < 1 || len(t.Values.Data) != graphs*t.Values.Dim), t.Classes != nil && len(t.Classes) != graphs:
		return fmt.Errorf("each of the %d graphs needs a class or a row of targets", graphs)
	case slices.ContainsFunc(t.Values.Data, notFinite):
		return fmt.Errorf("the target of graph %d is not finite", slices.IndexFunc(t.Values.Data, notFinite)/max(1, t.Values.Dim))
	case t.Classes == nil:
		return nil
	case slices.Min(t.Classes) < 0 || slices.Max(t.Classes) >= 1<<20:
		return errors.New("classes must be numbered from 0")
	case len(t.ClassWeights) > 0 && (len(t.ClassWeights) <= int(slices.Max(t.Classes)) ||
		slices.ContainsFunc(t.ClassWeights, func(w float64) bool { return w <= 0 || notFinite(w) })):
		return errors.New("class_weight must give each class a positive weight")
	}
	return nil
}

// objective is targets as the loss sees them: any values are standardised.
type objective struct {
	Targets
	absolute bool
}

func (m *Model) objective(t Targets) *objective {
	t.Values.Data = m.Targets.Apply(nil, t.Values)
	return &objective{t, m.Loss == "absolute"}
}

func (o *objective) weight(i int) float64 {
	if len(o.ClassWeights) == 0 || o.Classes == nil {
		return 1
	}
	return o.ClassWeights[o.Classes[i]]
}

// loss returns the weighted loss of graph i, and replaces y by factor times its gradient.
func (o *objective) loss(y []float32, i int, factor float64) float64 {
	if o.Classes == nil {
		return regressionError(y, o.Values.Row(i), o.absolute, factor)
	}
	return o.weight(i) * crossEntropy(y, int(o.Classes[i]), factor*o.weight(i))
}

// split holds out a fraction of n graphs, evenly over the classes, and leaves
// every class a graph to train on.
func (t Targets) split(n int, fraction float64, random *rand.Rand) (train, validation []int) {
	order := random.Perm(n)
	class := func(i int) int {
		if t.Classes == nil {
			return 0
		}
		return int(t.Classes[i])
	}
	slices.SortStableFunc(order, func(i, j int) int { return class(i) - class(j) })
	for place, i := range order {
		due := int(float64(place+1)*fraction + 0.5)
		if len(validation) < due && place > 0 && class(order[place-1]) == class(i) {
			validation = append(validation, i)
		} else {
			train = append(train, i)
		}
	}
	return train, validation
}
