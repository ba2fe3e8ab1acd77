package model

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"lemango/gonative/calibrate"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Output names something that a model computes for each graph.
type Output string

// The outputs. [Object.Outputs] lists those of a model.
const (
	ClassNumbers  Output = "class_numbers"  // the predicted class's place in [Object.Classes]; a column per task
	Decisions     Output = "decisions"      // Python's decision_function
	PairDecisions Output = "pair_decisions" // an SVM's decision_function with decision_function_shape="ovo"
	Probabilities Output = "probabilities"  // Python's predict_proba
	Values        Output = "values"         // a regressor's predictions; a column per target
	Embeddings    Output = "embeddings"     // a network's transform
)

// Results holds a row per graph for each output that was asked for.
type Results map[Output]graph.Attributes

// set copies numbers to graph i's row of an output, if that was asked for.
func (r Results) set(output Output, i int, numbers ...float64) {
	if rows, ok := r[output]; ok {
		copy(rows.Row(i), numbers)
	}
}

// wants reports whether any of the outputs was asked for.
func (r Results) wants(outputs ...Output) bool {
	return slices.ContainsFunc(outputs, func(output Output) bool { return r[output].Dim > 0 })
}

// wantsOnly reports whether that output was asked for, and no other.
func (r Results) wantsOnly(output Output) bool { return len(r) == 1 && r.wants(output) }

// answer fills those of a classifier's outputs that were asked for.
func (r Results) answer(answers calibrate.Answers) {
	copy(r[Decisions].Data, answers.Decisions)
	copy(r[Probabilities].Data, answers.Probabilities)
	for i := range r[ClassNumbers].Data {
		r[ClassNumbers].Data[i] = float64(answers.Classes[i])
	}
}

// A predictor is the state of a model.
type predictor interface {
	// widths gives the number of columns of each output that there is.
	widths() map[Output]int
	// predict fills the outputs that are in results.
	predict(ctx context.Context, graphs *graph.Collection, results Results) error
}

// A classifier has ClassNumbers, and names the classes for each column of them.
type classifier interface{ classes(task int) *Classes }

// A regressor has Values.
type regressor interface{ targetShape() TargetShape }

// Outputs lists what [Object.Compute] can give, in alphabetical order. It is empty unless o is a fitted model.
func (o *Object) Outputs() []Output {
	if p, ok := o.Fitted.(predictor); ok {
		return slices.Sorted(maps.Keys(p.widths()))
	}
	return nil
}

// Classes returns the classes of a classifier's task, counted from 0, in the order of
// its columns. Most classifiers have one task. For anything else the result is nil.
func (o *Object) Classes(task int) []any {
	c, ok := o.Fitted.(classifier)
	if !ok || task < 0 || task >= o.Fitted.(predictor).widths()[ClassNumbers] {
		return nil
	}
	return slices.Clone(c.classes(task).Names)
}

// Compute returns several outputs from one pass over the graphs.
func (o *Object) Compute(ctx context.Context, graphs *graph.Collection, outputs ...Output) (Results, error) {
	if err := o.Reading.admit(graphs); err != nil {
		return nil, err
	}
	return o.compute(ctx, graphs, outputs...)
}

// compute is [Object.Compute] for graphs that have been admitted, as by the model that o is a member of.
func (o *Object) compute(ctx context.Context, graphs *graph.Collection, outputs ...Output) (Results, error) {
	p, ok := o.Fitted.(predictor)
	if o.Fitted == nil {
		return nil, fmt.Errorf("this %s is not fitted", o.Kind)
	}
	if !ok {
		return nil, fmt.Errorf("a saved %s is no model, and does not predict", o.Kind)
	}
	widths, results := p.widths(), Results{}
	for _, output := range outputs {
		width, ok := widths[output]
		if !ok {
			return nil, fmt.Errorf("this %s has no %s, only %v", o.Kind, output, o.Outputs())
		}
		// Twice the size, as Python and C copy them.
		if err := run.Reserve(ctx, 16*float64(graphs.Len())*float64(width), "the "+string(output), "take fewer graphs at a time"); err != nil {
			return nil, err
		}
		results[output] = graph.Attributes{Dim: width, Data: make([]float64, graphs.Len()*width)}
	}
	if err := p.predict(ctx, graphs, results); err != nil {
		return nil, err
	}
	return results, nil
}

// Prepare does the work that the first prediction would otherwise do, such as indexing the support graphs.
func (o *Object) Prepare(ctx context.Context) error {
	_, err := o.Compute(ctx, &graph.Collection{NodeStart: []int64{0}, EdgeStart: []int64{0}})
	return err
}

// Predict returns what Python's predict does: for each graph its class, of the type
// that [Classes] describes, or its value as a float64. With several tasks or targets
// each graph has a []any or a []float64 of them.
func (o *Object) Predict(ctx context.Context, graphs *graph.Collection) ([]any, error) {
	c, classifies := o.Fitted.(classifier)
	output := Values
	if classifies {
		output = ClassNumbers
	}
	rows, err := o.rows(ctx, graphs, output)
	if err != nil {
		return nil, err
	}
	predictions := make([]any, len(rows))
	for i, row := range rows {
		switch {
		case classifies:
			predictions[i] = nameClasses(c, row)
		case len(o.Fitted.(regressor).targetShape()) == 0:
			predictions[i] = row[0]
		default:
			predictions[i] = row
		}
	}
	return predictions, nil
}

func nameClasses(c classifier, numbers []float64) any {
	names := make([]any, len(numbers))
	for task, number := range numbers {
		names[task] = c.classes(task).Names[int(number)]
	}
	if len(names) == 1 {
		return names[0]
	}
	return names
}

// Values returns a regressor's predictions: a row per graph, with a column per target.
func (o *Object) Values(ctx context.Context, graphs *graph.Collection) ([][]float64, error) {
	return o.rows(ctx, graphs, Values)
}

// Decisions returns Python's decision_function, as a row per graph. With two
// classes there is one column, which is positive for the second.
func (o *Object) Decisions(ctx context.Context, graphs *graph.Collection) ([][]float64, error) {
	return o.rows(ctx, graphs, Decisions)
}

// Probabilities returns Python's predict_proba: a row per graph, with a column for each of [Object.Classes].
func (o *Object) Probabilities(ctx context.Context, graphs *graph.Collection) ([][]float64, error) {
	return o.rows(ctx, graphs, Probabilities)
}

func (o *Object) rows(ctx context.Context, graphs *graph.Collection, output Output) ([][]float64, error) {
	results, err := o.Compute(ctx, graphs, output)
	if err != nil {
		return nil, err
	}
	return slices.AppendSeq([][]float64{}, slices.Chunk(results[output].Data, results[output].Dim)), nil
}
