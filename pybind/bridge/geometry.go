package bridge

import (
	"context"

	"lemango/gonative/graph"
)

func init() { register("radius_edges", radiusEdges) }

func radiusEdges(ctx context.Context, r *struct {
	Graphs  graph.Collection
	Columns []int
	Cutoff  float64
},
) (any, error) {
	joined, err := r.Graphs.WithRadiusEdges(ctx, r.Columns, r.Cutoff)
	if err != nil {
		return nil, err
	}
	return map[string]any{"start": joined.EdgeStart, "source": joined.From, "target": joined.To}, nil
}
