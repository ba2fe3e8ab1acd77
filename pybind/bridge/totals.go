package bridge

import (
	"context"
	"errors"

	"lemango/gonative/graph"
)

func init() {
	register("kernel_totals", kernelTotals)
	register("linear_totals", linearTotals)
}

func kernelTotals(ctx context.Context, r *struct {
	Handle       int64
	Graphs       graph.Collection
	Coefficients graph.Attributes
},
) (any, error) {
	e, ok := lookup[keptExplainer](r.Handle)
	if !ok {
		return nil, errors.New("the explainer is closed")
	}
	return e.Totals(ctx, &r.Graphs, r.Coefficients)
}

func linearTotals(ctx context.Context, r *struct {
	inColumns
	Weights graph.Attributes
},
) (any, error) {
	return r.Kernel.Totals(ctx, &r.Graphs, r.Columns, r.Weights)
}
