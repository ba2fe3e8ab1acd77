package main

// #include "types.h"
import "C"

import (
	"context"
	"fmt"

	"lemango/gonative/gnn"
	"lemango/gonative/svm"
	"lemango/internal/document"
)

//export lemango_svm_fit
func lemango_svm_fit(m *C.const_matrix, classes *C.const_int32, cs *C.const_double, count C.int64_t, out **C.lemango_svm, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		matrix, err := svm.NewMatrix(ctx, viewMatrix(m).Data, int(m.rows))
		if err != nil {
			return err
		}
		task, folds := svm.Task{Matrix: matrix, Classes: view[int32](classes, int(m.rows)), Cs: view[float64](cs, int(count))}, 10
		if count == 1 {
			folds = 1
		}
		models, err := task.Fit(ctx, svm.Folds(task.Classes, folds))
		if err == nil {
			give(out, models[0])
		}
		return err
	}, m != nil, out != nil)
}

//export lemango_svm_predict
func lemango_svm_predict(handle *C.const_svm, m *C.const_matrix, classes *C.int32_t, message *C.lemango_error) C.lemango_status {
	return guard(message, func(context.Context) error {
		model, err := take[*svm.Model](handle, "classifier")
		if err != nil {
			return err
		}
		out := view[int32](classes, int(m.rows))
		for i := range out {
			out[i], err = model.Predict(viewMatrix(m).Row(i), nil)
			if err != nil {
				return fmt.Errorf("row %d: %w", i, err)
			}
		}
		return nil
	}, m != nil && m.data != nil, classes != nil)
}

//export lemango_gnn_train
func lemango_gnn_train(options *C.const_char, graphs *C.const_graphs, classes *C.const_int32, values *C.const_matrix, out **C.lemango_gnn, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		c, err := takeGraphs(graphs)
		if err != nil {
			return err
		}
		config, targets := gnn.Defaults(), gnn.Targets{Classes: view[int32](classes, c.Len())}
		if classes == nil {
			config, targets.Values = gnn.RegressionDefaults(), viewMatrix(values)
		}
		if options != nil {
			if err := document.Unmarshal([]byte(C.GoString(options)), nil, &config); err != nil {
				return err
			}
		}
		model, err := gnn.Train(ctx, c, targets, config)
		if err == nil {
			give(out, model)
		}
		return err
	}, classes != nil || values != nil, out != nil)
}

//export lemango_gnn_predict
func lemango_gnn_predict(handle *C.const_gnn, graphs *C.const_graphs, out *C.lemango_matrix, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		model, err := take[*gnn.Model](handle, "network")
		if err != nil {
			return err
		}
		c, err := takeGraphs(graphs)
		if err != nil {
			return err
		}
		outputs, err := model.Predict(ctx, c)
		if err == nil {
			*out = matrixOut(c.Len(), outputs)
		}
		return err
	}, out != nil)
}
