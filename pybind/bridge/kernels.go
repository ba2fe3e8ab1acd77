package bridge

import (
	"context"
	"errors"

	"lemango/gonative/feature"
	"lemango/gonative/kernel"
)

type kernelRequest struct {
	Kernel kernel.Kernel
	Graphs graphs

	Rounds []int
	Out    array[float64]
	Index  int64

	Vocabulary array[uint64]
	Hashed     int
	Weights    rows
	Column     int
}

func (r *kernelRequest) columns() kernel.Columns {
	return kernel.Columns{Vocabulary: r.Vocabulary, Hashed: r.Hashed}
}

func fit(ctx context.Context, r *kernelRequest) (any, error) {
	if err := r.Kernel.Fit(ctx, r.Graphs.collection()); err != nil {
		return nil, err
	}
	return map[string]any{"description": &r.Kernel, "implicit": r.Kernel.Implicit()}, nil
}

func check(ctx context.Context, r *kernelRequest) (any, error) {
	return nil, r.Kernel.Check(ctx, r.Graphs.collection())
}

func matrices(ctx context.Context, r *kernelRequest) (any, error) {
	return &r.Kernel, r.Kernel.MatricesInto(ctx, r.Graphs.collection(), r.Rounds, r.Out)
}

// index keeps the index under a handle that Python has opened, and so will close.
func index(ctx context.Context, r *kernelRequest) (any, error) {
	k := r.Kernel // a copy, as the request points into Python's memory
	ix, err := k.Index(ctx, r.Graphs.collection())
	if err == nil {
		handles.Store(r.Index, ix)
	}
	return nil, err
}

func cross(ctx context.Context, r *kernelRequest) (any, error) {
	ix, ok := lookup[*kernel.Index](r.Index)
	if !ok {
		return nil, errors.New("the index is closed")
	}
	return nil, ix.MatrixInto(ctx, r.Graphs.collection(), r.Out)
}

func diagonal(ctx context.Context, r *kernelRequest) (any, error) {
	values, err := r.Kernel.Diagonal(ctx, r.Graphs.collection())
	return array[float64](values), err
}

func vocabulary(ctx context.Context, r *kernelRequest) (any, error) {
	colors, err := r.Kernel.Vocabulary(ctx, r.Graphs.collection())
	return array[uint64](colors), err
}

func features(ctx context.Context, r *kernelRequest) (any, error) {
	s, err := r.Kernel.Features(ctx, r.Graphs.collection(), r.columns())
	if err != nil {
		return nil, err
	}
	return []any{array[float64](s.Values), array[int32](s.Index), array[int64](s.Start)}, nil
}

func shares(ctx context.Context, r *kernelRequest) (any, error) {
	values, err := r.Kernel.Shares(ctx, r.Graphs.collection(), r.columns(), r.Weights.Data, r.Weights.Width)
	return array[float64](values), err
}

func locate(ctx context.Context, r *kernelRequest) (any, error) {
	return r.Kernel.Locate(ctx, r.Graphs.collection(), r.columns(), r.Column)
}

func levels(ctx context.Context, r *kernelRequest) (any, error) {
	first, err := r.Kernel.Levels(ctx, r.Graphs.collection())
	return array[int32](first), err
}

func sampleSize(_ context.Context, r *struct {
	Epsilon float64 `json:"epsilon"`
	Delta   float64 `json:"delta"`
	Colors  float64 `json:"n_colors"`
},
) (any, error) {
	return feature.SampleSize(r.Epsilon, r.Delta, r.Colors)
}
