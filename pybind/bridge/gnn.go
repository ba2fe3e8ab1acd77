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
	register("gnn_gradient", gnnGradient)
	register("gnn_sets", gnnSets)
}

type networkConfig struct{ Config document.Part }

func (r *networkConfig) config() (gnn.Config, error) {
	config := gnn.Defaults()
	err := r.Config.Into(&config)
	return config, err
}

type networkTargets struct {
	Classes      []int32
	ClassWeights []float64 `json:"class_weights"`
	Values       graph.Attributes
}

func (r *networkTargets) targets() gnn.Targets {
	return gnn.Targets{Classes: r.Classes, ClassWeights: r.ClassWeights, Values: r.Values}
}

func gnnTrain(ctx context.Context, r *struct {
	networkConfig
	networkTargets
	Graphs graph.Collection
},
) (any, error) {
	config, err := r.config()
	if err != nil {
		return nil, err
	}
	m, err := gnn.Train(ctx, &r.Graphs, r.targets(), config)
	if err != nil {
		return nil, err
	}
	return model.NetworkOf(m), nil
}

func gnnGradient(ctx context.Context, r *struct {
	Graphs  graph.Collection
	Network gnn.Model
	networkTargets
},
) (any, error) {
	m := &r.Network
	loss, slope, err := m.Gradient(ctx, &r.Graphs, r.targets())
	if err != nil {
		return nil, err
	}
	return map[string]any{"loss": loss, "gradient": slope, "tensors": m.Tensors()}, nil
}

func gnnSets(ctx context.Context, r *struct {
	networkConfig
	Graphs graph.Collection
	Order  int
},
) (any, error) {
	config, err := r.config()
	if err != nil {
		return nil, err
	}
	sets, err := gnn.Sets(ctx, &r.Graphs, config, r.Order)
	results := make([]any, len(sets))
	for i, s := range sets {
		results[i] = []any{s.Members, s.Types, s.Start, s.Neighbors}
	}
	return results, err
}
