// Package train fits the models that package model saves and predicts with.
// Each function has the defaults of its Python class, and gives the model that the class would.
//
//	m, err := train.SVC(ctx, graphs, []string{"toxic", "inert", ...}, train.SVCOptions{})
//	err = m.Save(ctx, "model.lemango")
//
// A model keeps the graphs that it needs, so do not modify them afterwards.
package train

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/kernel"
	"lemango/gonative/model"
	"lemango/gonative/run"
	"lemango/internal/document"
)

// Class is what may name a class. A float64, as in a dataset's targets, must be a whole number, and stands for that integer.
type Class interface {
	string | int | int32 | int64 | float64
}

// encode returns the distinct classes in increasing order, and each graph's place among them.
func encode[C Class](graphs *graph.Collection, given []C) (model.Classes, []int32, error) {
	if len(given) != graphs.Len() {
		return model.Classes{}, nil, fmt.Errorf("there are %d classes for %d graphs", len(given), graphs.Len())
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(given)))
	classes := model.Classes{Type: "int64"}
	for _, class := range distinct {
		name := any(class)
		switch class := name.(type) {
		case string:
			classes.Type = "str"
		case int32:
			name = int(class)
		case int64:
			name = int(class)
		case float64:
			if class != math.Trunc(class) || math.Abs(class) > 1<<53 {
				return model.Classes{}, nil, fmt.Errorf("the class %v is not a whole number; train a regressor on measurements", class)
			}
			name = int(class)
		}
		classes.Names = append(classes.Names, name)
	}
	if len(distinct) < 2 {
		return model.Classes{}, nil, fmt.Errorf("there must be at least two classes, but there are only %v", distinct)
	}
	numbers := make([]int32, len(given))
	for i, class := range given {
		place, _ := slices.BinarySearch(distinct, class)
		numbers[i] = int32(place)
	}
	return classes, numbers, nil
}

func shapeOf(targets graph.Attributes) model.TargetShape {
	if targets.Dim == 1 {
		return model.TargetShape{}
	}
	return model.TargetShape{targets.Dim}
}

// members is a JSON object.
type members = map[string]any

// membersOf returns the JSON of a value, with its numbers as they are written.
func membersOf(value any) (members, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var result members
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	return result, decoder.Decode(&result)
}

// asPython returns a member of a description as the value of a Python parameter, in which a kernel is an object.
func asPython(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = asPython(item)
		}
		return items
	case members:
		return members{"object": members{"kind": value["name"], "parameters": pythonParameters(value)}}
	}
	return value
}

func pythonParameters(description members) members {
	parameters := members{}
	for key, value := range description {
		if key != "name" && !strings.HasPrefix(key, "fitted") {
			parameters[key] = asPython(value)
		}
	}
	return parameters
}

// parametersOf returns options or a description, whose JSON keys are Python's parameters, as those.
func parametersOf(options any) (model.Parameters, error) {
	description, err := membersOf(options)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(pythonParameters(description))
	if err != nil {
		return nil, err
	}
	var parameters model.Parameters
	return parameters, document.Unmarshal(text, nil, &parameters)
}

func newObject(kind string, options any, graphs *graph.Collection, state model.State) (*model.Object, error) {
	parameters, err := parametersOf(options)
	if err != nil {
		return nil, err
	}
	return &model.Object{Header: model.Header{Kind: kind, Parameters: parameters, Reading: model.ReadingOf(graphs)}, Fitted: state}, nil
}

// fitKernel fits a kernel, for which nil stands for Weisfeiler–Leman.
func fitKernel(ctx context.Context, k *kernel.Kernel, graphs *graph.Collection) (*kernel.Fitted, error) {
	if graphs.Len() == 0 {
		return nil, errors.New("there are no graphs to fit")
	}
	return cmp.Or(k, kernel.New(feature.NewWeisfeilerLeman())).Fit(ctx, graphs)
}

// matrixOf returns the kernel of each graph with each, if there is room for so many copies of that.
func matrixOf(ctx context.Context, fitted *kernel.Fitted, graphs *graph.Collection, copies float64) ([]float64, error) {
	if err := kernel.ReserveMatrices(ctx, graphs.Len(), graphs.Len(), copies); err != nil {
		return nil, err
	}
	matrix := run.Make[float64](graphs.Len() * graphs.Len())
	return matrix, fitted.MatrixInto(ctx, graphs, matrix)
}

// setKernel makes a model's kernel compare new graphs with these.
func setKernel(into *model.Nested[model.Kernel], fitted *kernel.Fitted, graphs *graph.Collection, reading model.Reading) error {
	description, err := membersOf(fitted)
	if err != nil {
		return err
	}
	into.Kind, into.Reading = fmt.Sprint(description["name"]), maps.Clone(reading)
	into.Fitted.Description = fitted
	into.Fitted.Graphs.Kind, into.Fitted.Graphs.Fitted.Collection = "Graphs", *graphs
	into.Parameters, err = parametersOf(description)
	return err
}
