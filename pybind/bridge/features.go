package bridge

import (
	"context"

	"lemango/gonative/graph"
	"lemango/gonative/kernel"
)

func init() {
	register("vocabulary", vocabulary)
	register("features", features)
	register("vertex_features", vertexFeatures)
	register("shares", shares)
	register("locate", locate)
}

// inColumns adds the columns of a FeatureMap.
type inColumns struct {
	fittedOn
	kernel.Columns
}

func vocabulary(ctx context.Context, r *fittedOn) (any, error) {
	return r.Kernel.Vocabulary(ctx, &r.Graphs)
}

func sparseOf(s *kernel.Sparse, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return []any{s.Values, s.Index, s.Start}, nil
}

func features(ctx context.Context, r *inColumns) (any, error) {
	return sparseOf(r.Kernel.Features(ctx, &r.Graphs, r.Columns))
}

func vertexFeatures(ctx context.Context, r *inColumns) (any, error) {
	return sparseOf(r.Kernel.VertexFeatures(ctx, &r.Graphs, r.Columns))
}

func shares(ctx context.Context, r *struct {
	inColumns
	Weights graph.Attributes
},
) (any, error) {
	return r.Kernel.Shares(ctx, &r.Graphs, r.Columns, r.Weights.Data, r.Weights.Dim)
}

func locate(ctx context.Context, r *struct {
	inColumns
	Column int
},
) (any, error) {
	return r.Kernel.Locate(ctx, &r.Graphs, r.Columns, r.Column)
}
