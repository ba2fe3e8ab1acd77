package bridge

import (
	"context"

	"lemango/gonative/gnn"
	"lemango/gonative/graph"
	"lemango/gonative/model"
	"lemango/internal/document"
)

func init() {
	register("gnn_train", gnnTrain)
	register("gnn_vertices", func(ctx context.Context, r *networkRequest) (any, error) {
		return r.Network.EmbedVertices(ctx, &r.Graphs)
	})
	register("gnn_shares", func(ctx context.Context, r *networkRequest) (any, error) { return r.Network.Explain(ctx, &r.Graphs) })
	register("gnn_base", func(ctx context.Context, r *struct{ Network gnn.Model }) (any, error) { return r.Network.Base(ctx) })
	register("gnn_gradient", gnnGradient)
	register("gnn_sets", gnnSets)
}

type networkRequest struct {
	Graphs  graph.Collection
	Network gnn.Model
}

func gnnTrain(ctx context.Context, r *struct {
	Training     gnn.Training
	Architecture string
	Config       document.Part // what differs from the architecture's defaults
},
) (any, error) {
	config := gnn.DefaultsOf(r.Architecture, len(r.Training.Targets.Classes) == 0)
	if err := r.Config.Into(&config); err != nil {
		return nil, err
	}
	m, err := r.Training.Run(ctx, config)
	if err != nil {
		return nil, err
	}
	return model.NetworkOf(m), nil
}

func gnnGradient(ctx context.Context, r *struct {
	networkRequest
	Targets gnn.Targets
},
) (any, error) {
	loss, slope, err := r.Network.Gradient(ctx, &r.Graphs, r.Targets)
	if err != nil {
		return nil, err
	}
	return map[string]any{"loss": loss, "gradient": slope, "tensors": r.Network.Tensors()}, nil
}

func gnnSets(ctx context.Context, r *struct {
	Graphs graph.Collection
	Config document.Part
	Order  int
},
) (any, error) {
	config := gnn.Defaults()
	if err := r.Config.Into(&config); err != nil {
		return nil, err
	}
	sets, err := gnn.Sets(ctx, &r.Graphs, config, r.Order)
	results := make([]any, len(sets))
	for i, s := range sets {
		results[i] = []any{s.Members, s.Types, s.Start, s.Neighbors}
	}
	return results, err
}
