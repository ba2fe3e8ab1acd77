package main

// #include "types.h"
import "C"

import (
	"context"
	"sync"
	"unsafe"

	"lemango/gonative/graph"
	"lemango/gonative/kernel"
)

// fitted is a kernel with its graphs, and what it has computed of them on first use.
type fitted struct {
	*kernel.Fitted
	graphs *graph.Collection

	mu         sync.Mutex
	index      *kernel.Index
	vocabulary *[]uint64
}

func (f *fitted) Close() {
	if f.index != nil {
		f.index.Close()
	}
}

// cached fills *slot, unless an earlier call has succeeded in that.
func cached[T any](f *fitted, slot **T, compute func() (*T, error)) (*T, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if *slot == nil {
		value, err := compute()
		if err != nil {
			return nil, err
		}
		*slot = value
	}
	return *slot, nil
}

// takeBoth takes NULL for the fitted graphs.
func takeBoth(k *C.const_kernel, graphs *C.const_graphs) (*fitted, *graph.Collection, error) {
	f, err := take[*fitted](k, "kernel")
	if err != nil {
		return nil, nil, err
	}
	if graphs == nil {
		return f, f.graphs, nil
	}
	c, err := takeGraphs(graphs)
	return f, c, err
}

//export lemango_kernel_fit
func lemango_kernel_fit(description *C.const_char, graphs *C.const_graphs, out **C.lemango_kernel, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) (err error) {
		f := &fitted{}
		if f.graphs, err = takeGraphs(graphs); err != nil {
			return err
		}
		k, err := kernel.Parse(C.GoString(description))
		if err != nil {
			return err
		}
		if f.Fitted, err = k.Fit(ctx, f.graphs); err != nil {
			return err
		}
		if err = f.Check(ctx, f.graphs); err == nil {
			give(out, f)
		}
		return err
	}, description != nil, out != nil)
}

//export lemango_kernel_matrix
func lemango_kernel_matrix(k *C.const_kernel, graphs *C.const_graphs, out *C.lemango_matrix, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		f, c, err := takeBoth(k, graphs)
		if err == nil {
			err = kernel.ReserveMatrix(ctx, c.Len(), f.graphs.Len())
		}
		if err != nil {
			return err
		}
		data := allocate[float64](c.Len() * f.graphs.Len())
		var index *kernel.Index
		if c == f.graphs {
			err = f.MatrixInto(ctx, c, data)
		} else if index, err = cached(f, &f.index, func() (*kernel.Index, error) { return f.Index(ctx, f.graphs) }); err == nil {
			err = index.MatrixInto(ctx, c, data)
		}
		if err != nil {
			C.free(unsafe.Pointer(pointerTo[C.double](data)))
			return err
		}
		*out = C.lemango_matrix{rows: C.int64_t(c.Len()), columns: C.int64_t(f.graphs.Len()), data: pointerTo[C.double](data)}
		return nil
	}, out != nil)
}

//export lemango_kernel_features
func lemango_kernel_features(k *C.const_kernel, graphs *C.const_graphs, hashed C.int64_t, out *C.lemango_sparse, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		f, c, err := takeBoth(k, graphs)
		if err != nil {
			return err
		}
		columns := kernel.Columns{Hashed: int(hashed)}
		if hashed == 0 {
			vocabulary, err := cached(f, &f.vocabulary, func() (*[]uint64, error) {
				colors, err := f.Vocabulary(ctx, f.graphs)
				return &colors, err
			})
			if err != nil {
				return err
			}
			columns.Vocabulary = *vocabulary
		}
		s, err := f.Features(ctx, c, columns)
		if err == nil {
			*out = C.lemango_sparse{
				rows: C.int64_t(c.Len()), columns: C.int64_t(columns.Len()),
				start: copyOut[C.int64_t](s.Start), index: copyOut[C.int32_t](s.Index), values: copyOut[C.double](s.Values),
			}
		}
		return err
	}, out != nil)
}
