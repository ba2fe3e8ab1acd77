package bridge

import (
	"context"
	"errors"

	"lemango/gonative/graph"
	"lemango/gonative/kernel"
)

func init() {
	register("library", library)
	register("search", search)
	register("pick_diverse", pickDiverse)
}

// library keeps its result as index does.
func library(ctx context.Context, r *struct {
	fittedOn
	Handle int64
},
) (any, error) {
	l, err := r.Kernel.Library(ctx, &r.Graphs)
	if err == nil {
		keep(r.Handle, l)
	}
	return nil, err
}

var errLibraryClosed = errors.New("the library is closed")

func search(ctx context.Context, r *struct {
	Handle int64
	Graphs graph.Collection
	kernel.Wanted
},
) (any, error) {
	l, ok := lookup[*kernel.Library](r.Handle)
	if !ok {
		return nil, errLibraryClosed
	}
	found, err := l.Search(ctx, &r.Graphs, r.Wanted)
	return sparseOf((*kernel.Sparse)(found), err)
}

func pickDiverse(ctx context.Context, r *struct {
	Handle int64
	Graphs graph.Collection
	Count  int
	Picked []int32
},
) (any, error) {
	l, ok := lookup[*kernel.Library](r.Handle)
	if !ok {
		return nil, errLibraryClosed
	}
	return l.PickDiverse(ctx, &r.Graphs, r.Count, r.Picked)
}
