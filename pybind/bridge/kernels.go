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
	register("kinship", kinship)
	register("matrices", matrices)
	register("triangles", triangles)
	register("index", index)
	register("cross", cross)
	register("diagonal", diagonal)
	register("explainer", explainer)
	register("explain", explain)
	register("levels", levels)
	register("sample_size", sampleSize)
}

// pythonFunction asks Python to run the function of a CustomKernel.
func pythonFunction(number int) kernel.Function {
	return func(ctx context.Context, rows, columns *graph.Collection) (matrix []float64, err error) {
		question := map[string]any{"function": number, "rows": rows}
		if columns != rows {
			question["columns"] = columns
		}
		err = ask(ctx, question, &matrix)
		return matrix, err
	}
}

func fit(ctx context.Context, r *struct {
	Kernel kernel.Kernel
	Graphs graph.Collection
},
) (any, error) {
	f, err := r.Kernel.Fit(ctx, &r.Graphs)
	if err != nil {
		return nil, err
	}
	return map[string]any{"description": f, "learns": f.Learns()}, nil
}

// fittedOn is a fitted kernel and the graphs to apply it to.
type fittedOn struct {
	Kernel kernel.Fitted
	Graphs graph.Collection
}

func check(ctx context.Context, r *fittedOn) (any, error) { return nil, r.Kernel.Check(ctx, &r.Graphs) }

func diagonal(ctx context.Context, r *fittedOn) (any, error) {
	return r.Kernel.Diagonal(ctx, &r.Graphs)
}

func kinship(_ context.Context, r *struct{ Kernels []*kernel.Fitted }) (any, error) {
	return kernel.Kinship(r.Kernels...)
}

func matrices(ctx context.Context, r *struct {
	Kernels []*kernel.Fitted
	Graphs  graph.Collection
	Out     []float64
},
) (any, error) {
	return nil, kernel.MatricesInto(ctx, &r.Graphs, r.Kernels, r.Out)
}

func triangles(ctx context.Context, r *struct {
	Kernels []*kernel.Fitted
	Graphs  graph.Collection
	Out     []float32
},
) (any, error) {
	return nil, kernel.TrianglesInto(ctx, &r.Graphs, r.Kernels, r.Out)
}

// index keeps the index under a handle that Python has opened, and so will close.
func index(ctx context.Context, r *struct {
	Kernels []*kernel.Fitted
	Graphs  graph.Collection
	Handle  int64
},
) (any, error) {
	ix, err := kernel.NewIndex(ctx, &r.Graphs, r.Kernels...)
	if err == nil {
		keep(r.Handle, ix)
	}
	return nil, err
}

func cross(ctx context.Context, r *struct {
	Handle int64
	Graphs graph.Collection
	Out    []float64
},
) (any, error) {
	ix, ok := lookup[*kernel.Index](r.Handle)
	if !ok {
		return nil, errors.New("the index is closed")
	}
	return nil, ix.MatrixInto(ctx, &r.Graphs, r.Out)
}

type keptExplainer struct{ *kernel.Explainer }

func (keptExplainer) Close() {}

// explainer keeps its result as index does.
func explainer(ctx context.Context, r *struct {
	fittedOn
	Handle int64
},
) (any, error) {
	e, err := r.Kernel.Explainer(ctx, &r.Graphs)
	if err == nil {
		keep(r.Handle, keptExplainer{e})
	}
	return nil, err
}

func explain(ctx context.Context, r *struct {
	Handle       int64
	Graphs       graph.Collection
	Coefficients graph.Attributes
},
) (any, error) {
	e, ok := lookup[keptExplainer](r.Handle)
	if !ok {
		return nil, errors.New("the explainer is closed")
	}
	shares, base, err := e.Shares(ctx, &r.Graphs, r.Coefficients)
	return []any{shares, base}, err
}

func levels(ctx context.Context, r *fittedOn) (any, error) {
	if err := r.Kernel.Check(ctx, &r.Graphs); err != nil {
		return nil, err
	}
	filtration, ok := r.Kernel.Parameters().(*feature.Filtration)
	if !ok {
		return nil, errors.New("only a FiltrationKernel has levels")
	}
	return filtration.EdgeLevels(ctx, &r.Graphs)
}

func sampleSize(_ context.Context, r *struct {
	Epsilon float64 `json:"epsilon"`
	Delta   float64 `json:"delta"`
	Colors  float64 `json:"n_colors"`
},
) (any, error) {
	return feature.SampleSize(r.Epsilon, r.Delta, r.Colors)
}
