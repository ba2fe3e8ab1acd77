package bridge

import (
	"context"
	"errors"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/kernel"
)

func init() {
	register("fit", fit)
	register("check", check)
	register("matrices", matrices)
	register("index", index)
	register("cross", cross)
	register("diagonal", diagonal)
	register("vocabulary", vocabulary)
	register("features", features)
	register("shares", shares)
	register("locate", locate)
	register("levels", levels)
	register("sample_size", sampleSize)
}

type kernelRequest struct {
	Kernel kernel.Kernel
	Graphs graph.Collection
}

type columnsRequest struct {
	kernelRequest
	Vocabulary []uint64
	Hashed     int
}

func (r *columnsRequest) columns() kernel.Columns {
	return kernel.Columns{Vocabulary: r.Vocabulary, Hashed: r.Hashed}
}

func fit(ctx context.Context, r *kernelRequest) (any, error) {
	if err := r.Kernel.Fit(ctx, &r.Graphs); err != nil {
		return nil, err
	}
	return map[string]any{"description": &r.Kernel, "implicit": r.Kernel.Implicit()}, nil
}

func check(ctx context.Context, r *kernelRequest) (any, error) {
	return nil, r.Kernel.Check(ctx, &r.Graphs)
}

func matrices(ctx context.Context, r *struct {
	kernelRequest
	Rounds []int
	Out    []float64
},
) (any, error) {
	return &r.Kernel, r.Kernel.MatricesInto(ctx, &r.Graphs, r.Rounds, r.Out)
}

// index keeps the index under a handle that Python has opened, and so will close.
func index(ctx context.Context, r *struct {
	kernelRequest
	Index int64
},
) (any, error) {
	k := r.Kernel // a copy, as the request points into Python's memory
	ix, err := k.Index(ctx, &r.Graphs)
	if err == nil {
		keep(r.Index, ix)
	}
	return nil, err
}

func cross(ctx context.Context, r *struct {
	Graphs graph.Collection
	Index  int64
	Out    []float64
},
) (any, error) {
	ix, ok := lookup[*kernel.Index](r.Index)
	if !ok {
		return nil, errors.New("the index is closed")
	}
	return nil, ix.MatrixInto(ctx, &r.Graphs, r.Out)
}

func diagonal(ctx context.Context, r *kernelRequest) (any, error) {
	values, err := r.Kernel.Diagonal(ctx, &r.Graphs)
	return values, err
}

func vocabulary(ctx context.Context, r *columnsRequest) (any, error) {
	colors, err := r.Kernel.Vocabulary(ctx, &r.Graphs)
	return colors, err
}

func features(ctx context.Context, r *columnsRequest) (any, error) {
	s, err := r.Kernel.Features(ctx, &r.Graphs, r.columns())
	if err != nil {
		return nil, err
	}
	return []any{s.Values, s.Index, s.Start}, nil
}

func shares(ctx context.Context, r *struct {
	columnsRequest
	Weights graph.Attributes
},
) (any, error) {
	values, err := r.Kernel.Shares(ctx, &r.Graphs, r.columns(), r.Weights.Data, r.Weights.Dim)
	return values, err
}

func locate(ctx context.Context, r *struct {
	columnsRequest
	Column int
},
) (any, error) {
	return r.Kernel.Locate(ctx, &r.Graphs, r.columns(), r.Column)
}

func levels(ctx context.Context, r *columnsRequest) (any, error) {
	first, err := r.Kernel.Levels(ctx, &r.Graphs)
	return first, err
}

func sampleSize(_ context.Context, r *struct {
	Epsilon float64 `json:"epsilon"`
	Delta   float64 `json:"delta"`
	Colors  float64 `json:"n_colors"`
},
) (any, error) {
	return feature.SampleSize(r.Epsilon, r.Delta, r.Colors)
}
