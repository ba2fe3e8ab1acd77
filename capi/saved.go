package main

// #include "types.h"
import "C"

import (
	"context"
	"fmt"
	"unsafe"

	"lemango/gonative/graph"
	"lemango/gonative/model"
)

func takeModel(handle *C.const_model) (*model.Object, error) {
	return take[*model.Object](handle, "model")
}

//export lemango_model_load
func lemango_model_load(path *C.const_char, out **C.lemango_model, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		m, err := model.Load(ctx, C.GoString(path))
		if err == nil {
			give(out, m)
		}
		return err
	}, path != nil, out != nil)
}

//export lemango_model_save
func lemango_model_save(handle *C.const_model, path *C.const_char, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		m, err := takeModel(handle)
		if err != nil {
			return err
		}
		return m.Save(ctx, C.GoString(path))
	}, path != nil)
}

// stringsOut prints values into one allocation: the pointers, and after them the text.
func stringsOut(values []any) C.lemango_strings {
	const pointerBytes = int(unsafe.Sizeof(uintptr(0)))
	var text []byte
	starts := make([]int, len(values))
	for i, value := range values {
		starts[i] = len(text)
		text = append(append(text, model.ClassName(value)...), 0)
	}
	memory := allocate[byte](len(values)*pointerBytes + len(text))
	items, texts := view[uintptr](unsafe.SliceData(memory), len(values)), memory[len(values)*pointerBytes:]
	copy(texts, text)
	for i, start := range starts {
		items[i] = uintptr(unsafe.Pointer(&texts[start]))
	}
	return C.lemango_strings{count: C.int64_t(len(values)), items: pointerTo[*C.char](memory)}
}

//export lemango_model_classes
func lemango_model_classes(handle *C.const_model, out *C.lemango_strings, message *C.lemango_error) C.lemango_status {
	return guard(message, func(context.Context) error {
		m, err := takeModel(handle)
		if err == nil {
			*out = stringsOut(m.Classes(0))
		}
		return err
	}, out != nil)
}

// withModel runs an export that takes a model and graphs.
func withModel(handle *C.const_model, graphs *C.const_graphs, message *C.lemango_error, do func(context.Context, *model.Object, *graph.Collection) error, required ...bool) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		m, err := takeModel(handle)
		if err != nil {
			return err
		}
		c, err := takeGraphs(graphs)
		if err != nil {
			return err
		}
		return do(ctx, m, c)
	}, required...)
}

// classify returns the predicted classes of all graphs, task by task within each, and the number of tasks.
func classify(ctx context.Context, m *model.Object, c *graph.Collection) (classes []any, tasks int, err error) {
	results, err := m.Compute(ctx, c, model.ClassNumbers)
	numbers := results[model.ClassNumbers]
	names := make([][]any, numbers.Dim)
	for task := range names {
		names[task] = m.Classes(task)
	}
	for i, number := range numbers.Data {
		classes = append(classes, names[i%numbers.Dim][int(number)])
	}
	return classes, numbers.Dim, err
}

//export lemango_model_classify
func lemango_model_classify(handle *C.const_model, graphs *C.const_graphs, out *C.lemango_strings, message *C.lemango_error) C.lemango_status {
	return withModel(handle, graphs, message, func(ctx context.Context, m *model.Object, c *graph.Collection) error {
		classes, _, err := classify(ctx, m, c)
		if err == nil {
			*out = stringsOut(classes)
		}
		return err
	}, out != nil)
}

// numberOf returns a class as a number, if a double can hold it exactly.
func numberOf(class any) (float64, error) {
	switch class := class.(type) {
	case float64:
		return class, nil
	case bool:
		return map[bool]float64{true: 1}[class], nil
	case int:
		if max(class, -class) <= 1<<53 {
			return float64(class), nil
		}
	}
	return 0, fmt.Errorf("the class %v is no double; use lemango_model_classify", class)
}

//export lemango_model_predict
func lemango_model_predict(handle *C.const_model, graphs *C.const_graphs, out *C.lemango_matrix, message *C.lemango_error) C.lemango_status {
	return withModel(handle, graphs, message, func(ctx context.Context, m *model.Object, c *graph.Collection) error {
		if m.Classes(0) == nil {
			return compute(ctx, m, c, model.Values, out)
		}
		classes, tasks, err := classify(ctx, m, c)
		numbers := make([]float64, len(classes))
		for i := 0; i < len(classes) && err == nil; i++ {
			numbers[i], err = numberOf(classes[i])
		}
		if err == nil {
			*out = matrixOut(c.Len(), graph.Attributes{Dim: tasks, Data: numbers})
		}
		return err
	}, out != nil)
}

func compute(ctx context.Context, m *model.Object, c *graph.Collection, output model.Output, out *C.lemango_matrix) error {
	results, err := m.Compute(ctx, c, output)
	if err == nil {
		*out = matrixOut(c.Len(), results[output])
	}
	return err
}

func computeAs(output model.Output, handle *C.const_model, graphs *C.const_graphs, out *C.lemango_matrix, message *C.lemango_error) C.lemango_status {
	return withModel(handle, graphs, message, func(ctx context.Context, m *model.Object, c *graph.Collection) error {
		return compute(ctx, m, c, output, out)
	}, out != nil)
}

//export lemango_model_decisions
func lemango_model_decisions(handle *C.const_model, graphs *C.const_graphs, out *C.lemango_matrix, message *C.lemango_error) C.lemango_status {
	return computeAs(model.Decisions, handle, graphs, out, message)
}

//export lemango_model_probabilities
func lemango_model_probabilities(handle *C.const_model, graphs *C.const_graphs, out *C.lemango_matrix, message *C.lemango_error) C.lemango_status {
	return computeAs(model.Probabilities, handle, graphs, out, message)
}

//export lemango_model_compute
func lemango_model_compute(handle *C.const_model, graphs *C.const_graphs, output *C.const_char, out *C.lemango_matrix, message *C.lemango_error) C.lemango_status {
	return computeAs(model.Output(C.GoString(output)), handle, graphs, out, message)
}
