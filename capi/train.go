package main

// #include "types.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"lemango/gonative/graph"
	"lemango/gonative/kernel"
	"lemango/gonative/model"
	"lemango/gonative/train"
)

func fitModel(ctx context.Context, d train.Description, c *graph.Collection, names *C.const_string, targets *C.const_matrix) (*model.Object, error) {
	if (names == nil) == (targets == nil) {
		return nil, errors.New("give either class_names or targets, and NULL for the other")
	}
	if names != nil {
		classes, err := viewStrings(names, c.Len(), "class")
		if err != nil {
			return nil, err
		}
		return train.Classifier(ctx, c, classes, d)
	}
	if int(targets.rows) != c.Len() || targets.columns < 1 || (targets.columns > 1 && !d.Regresses()) {
		return nil, fmt.Errorf("the targets are %d by %d, but there must be a row for each of the %d graphs, with one column for a classifier",
			targets.rows, targets.columns, c.Len())
	}
	values := viewMatrix(targets)
	values.Data = slices.Clone(values.Data)
	if d.Regresses() {
		return train.Regressor(ctx, c, values, d)
	}
	return train.Classifier(ctx, c, values.Data, d)
}

//export lemango_model_fit
func lemango_model_fit(description *C.const_char, graphs *C.const_graphs, names *C.const_string, targets *C.const_matrix, out **C.lemango_model, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		c, err := takeGraphs(graphs)
		if err != nil {
			return err
		}
		d, err := train.Parse(C.GoString(description))
		if err != nil {
			return err
		}
		m, err := fitModel(ctx, d, c, names, targets)
		if err == nil {
			give(out, m)
		}
		return err
	}, description != nil, out != nil)
}

//export lemango_cross_validate
func lemango_cross_validate(description *C.const_char, graphs *C.const_graphs, classes *C.const_double, folds C.int, seed C.uint64_t, out *C.double, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		c, err := takeGraphs(graphs)
		if err != nil {
			return err
		}
		k, err := kernel.Parse(C.GoString(description))
		if err != nil {
			return err
		}
		accuracies, err := train.CrossValidate(ctx, c, view[float64](classes, c.Len()), int(folds), train.SVCOptions{Kernel: k, Seed: uint64(seed)})
		copy(view[float64](out, len(accuracies)), accuracies)
		return err
	}, description != nil, classes != nil, out != nil)
}
