package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/calibrate"
	"lemango/gonative/graph"
)

func init() {
	kinds["GraphClassifier"] = func() State { return &BlendClassifier{} }
	kinds["GraphRegressor"] = func() State { return &BlendRegressor{} }
}

// The outputs of the automatic models.
const (
	Familiarity Output = "familiarity"  // the similarity, from 0 to 1, to the nearest training graph
	ErrorScales Output = "error_scales" // what a GraphRegressor's intervals are multiples of; a column per target
)

// Blend is what a fitted GraphClassifier and GraphRegressor share: a weighted mean of regressors.
type Blend struct {
	Members []Member `json:"members"`
	// Coordinates lists the vertex attributes from which members with a Cutoff make their edges.
	Coordinates []int `json:"coordinates"`
	// Familiar is a kernel from 0 to 1, over all the graphs of training.
	Familiar Nested[Kernel] `json:"familiar"`
	// Report has the columns of Python's report_. Predictions do not depend on it.
	Report Parameters `json:"report"`
	Score  Score      `json:"held_out_score"`
}

// Member is one regressor of a [Blend].
type Member struct {
	Model   *Object   `json:"model"`
	Weights []float64 `json:"weights"` // one per column of its values
	// Cutoff, if positive, gives it the graphs [graph.Collection.WithRadiusEdges].
	Cutoff float64 `json:"cutoff"`
}

func (b *Blend) outputs() int { return len(b.Members[0].Weights) }

func (b *Blend) checkBlend() error {
	if len(b.Members) == 0 {
		return errors.New("a blend needs a member")
	}
	for i, m := range b.Members {
		if m.Model == nil || !slices.Contains(m.Model.Outputs(), Values) {
			return fmt.Errorf("member %d is no fitted regressor", i)
		}
		if width := m.Model.Fitted.(predictor).widths()[Values]; width != len(m.Weights) || width != b.outputs() {
			return fmt.Errorf("member %d must have a value and a weight for each of %d outputs", i, b.outputs())
		}
		if !finite(m.Weights...) || slices.Min(m.Weights) < 0 || !(m.Cutoff >= 0) {
			return fmt.Errorf("member %d has a negative weight or cutoff", i)
		}
	}
	return b.Familiar.Fitted.checkAs(b.Familiar.Kind)
}

// Close releases the members' indexes.
func (b *Blend) Close() {
	for _, m := range b.Members {
		m.Model.Close()
	}
	b.Familiar.Fitted.Close()
}

// blend returns the members' weighted mean, and their weighted deviation from it.
func (b *Blend) blend(ctx context.Context, graphs *graph.Collection) (mean, spread graph.Attributes, err error) {
	views, values := map[float64]*graph.Collection{0: graphs}, make([]graph.Attributes, len(b.Members))
	for k, m := range b.Members {
		if views[m.Cutoff] == nil {
			if views[m.Cutoff], err = graphs.WithRadiusEdges(ctx, b.Coordinates, m.Cutoff); err != nil {
				return mean, spread, err
			}
		}
		results, err := m.Model.compute(ctx, views[m.Cutoff], Values)
		if err != nil {
			return mean, spread, err
		}
		values[k] = results[Values]
	}
	size := graphs.Len() * b.outputs()
	mean, spread = graph.Attributes{Dim: b.outputs(), Data: make([]float64, size)}, graph.Attributes{Dim: b.outputs(), Data: make([]float64, size)}
	for at := range size {
		for k, m := range b.Members {
			mean.Data[at] += m.Weights[at%mean.Dim] * values[k].Data[at]
		}
		var squares float64
		for k, m := range b.Members {
			away := values[k].Data[at] - mean.Data[at]
			squares += m.Weights[at%mean.Dim] * away * away
		}
		spread.Data[at] = math.Sqrt(squares)
	}
	return mean, spread, nil
}

// familiarity fills that output if it is wanted, and returns it.
func (b *Blend) familiarity(ctx context.Context, graphs *graph.Collection, results Results) ([]float64, error) {
	if !results.wants(Familiarity, ErrorScales) {
		return nil, nil
	}
	nearest := make([]float64, graphs.Len())
	err := b.Familiar.Fitted.Rows(ctx, graphs, func(i int, row []float64) error {
		if len(row) > 0 {
			nearest[i] = min(max(floats.Max(row), 0), 1)
		}
		return nil
	})
	copy(results[Familiarity].Data, nearest)
	return nearest, err
}

// BlendClassifier is a fitted GraphClassifier. The blend gives the scores of its calibration.
type BlendClassifier struct {
	Blend
	Classes     Classes               `json:"classes"`
	Calibration calibrate.Calibration `json:"calibration"`
}

func (c *BlendClassifier) check() error {
	if err := errors.Join(c.checkBlend(), c.Classes.check()); err != nil {
		return err
	}
	if c.outputs() != len(c.Calibration)*calibrate.Scores(len(c.Classes.Names)) {
		return errors.New("the members must give a score for each task and class")
	}
	return c.Calibration.Check(len(c.Calibration), len(c.Classes.Names))
}

func (c *BlendClassifier) classes(int) *Classes { return &c.Classes }

func (c *BlendClassifier) widths() map[Output]int {
	widths := map[Output]int{ClassNumbers: len(c.Calibration), Decisions: c.outputs(), Probabilities: c.outputs(), Familiarity: 1}
	if len(c.Calibration) == 1 {
		widths[Probabilities] = len(c.Classes.Names)
	}
	return widths
}

func (c *BlendClassifier) predict(ctx context.Context, graphs *graph.Collection, results Results) error {
	if _, err := c.familiarity(ctx, graphs, results); err != nil || results.wantsOnly(Familiarity) {
		return err
	}
	scores, _, err := c.blend(ctx, graphs)
	if err != nil {
		return err
	}
	answers, err := c.Calibration.Apply(scores.Data)
	if err == nil {
		results.answer(answers)
	}
	return err
}

// BlendRegressor is a fitted GraphRegressor.
type BlendRegressor struct {
	Blend
	TargetShape TargetShape  `json:"target_shape"`
	Errors      []ErrorModel `json:"errors"` // by target
}

// ErrorModel describes a target's held-out errors. Their scale for a graph is
//
//	max(Least, Base + Unfamiliar·(1 − familiarity) + Disagreement·(the members' deviation)).
type ErrorModel struct {
	Base         float64 `json:"base"`
	Unfamiliar   float64 `json:"unfamiliar"`
	Disagreement float64 `json:"disagreement"`
	Least        float64 `json:"least"`
	// Ratios holds absolute held-out errors over their scales, in increasing order. Of n ratios,
	// number ⌈(n + 1)·c⌉, counted from 1, times a graph's scale bounds its error with probability c.
	Ratios []float64 `json:"ratios"`
}

func (r *BlendRegressor) check() error {
	if err := r.checkBlend(); err != nil {
		return err
	}
	invalid := func(e ErrorModel) bool {
		all := append([]float64{e.Base, e.Unfamiliar, e.Disagreement, e.Least}, e.Ratios...)
		return !finite(all...) || slices.Min(all) < 0 || !slices.IsSorted(e.Ratios)
	}
	if len(r.Errors) != r.outputs() || slices.ContainsFunc(r.Errors, invalid) {
		return errors.New("errors must describe each target by finite numbers of at least 0, with its ratios in order")
	}
	return r.TargetShape.check(r.outputs())
}

func (r *BlendRegressor) targetShape() TargetShape { return r.TargetShape }

func (r *BlendRegressor) widths() map[Output]int {
	return map[Output]int{Values: r.outputs(), ErrorScales: r.outputs(), Familiarity: 1}
}

func (r *BlendRegressor) predict(ctx context.Context, graphs *graph.Collection, results Results) error {
	nearest, err := r.familiarity(ctx, graphs, results)
	if err != nil || results.wantsOnly(Familiarity) {
		return err
	}
	values, spread, err := r.blend(ctx, graphs)
	if err != nil {
		return err
	}
	copy(results[Values].Data, values.Data)
	for at := range results[ErrorScales].Data {
		e := r.Errors[at%values.Dim]
		results[ErrorScales].Data[at] = max(e.Least, e.Base+e.Unfamiliar*(1-nearest[at/values.Dim])+e.Disagreement*spread.Data[at])
	}
	return nil
}
