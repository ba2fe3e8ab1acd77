package bridge

import (
	"context"

	"lemango/gonative/gnn"
	"lemango/gonative/graph"
	"lemango/internal/document"
)

func init() {
	register("gnn_train", gnnTrain)
	register("gnn_predict", gnnPredict)
	register("gnn_embed", gnnEmbed)
	register("gnn_gradient", gnnGradient)
	register("gnn_sets", gnnSets)
}

// network is a trained model, with its large parts as arrays.
type network struct {
	Description *gnn.Model `json:"description"`
	Types       [][]uint64 `json:"types"`
	Weights     []float32  `json:"weights"`
}

func (n *network) model() *gnn.Model {
	var m gnn.Model
	if n.Description != nil {
		m = *n.Description
	}
	m.Types, m.Weights = n.Types, n.Weights
	return &m
}

type networkRequest struct {
	Graphs  graph.Collection
	Network network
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
	trained := network{Description: m, Types: m.Types, Weights: m.Weights}
	history := map[string][]float64{}
	for _, e := range m.History {
		for name, x := range map[string]float64{"loss": e.Loss, "validation_loss": e.ValidationLoss, "learning_rate": e.Rate, "seconds": e.Seconds} {
			history[name] = append(history[name], x)
		}
	}
	return map[string]any{"network": trained, "history": history, "best_epoch": m.BestEpoch}, nil
}

func gnnPredict(ctx context.Context, r *networkRequest) (any, error) {
	outputs, err := r.Network.model().Predict(ctx, &r.Graphs)
	return outputs, err
}

func gnnEmbed(ctx context.Context, r *networkRequest) (any, error) {
	embeddings, err := r.Network.model().Embed(ctx, &r.Graphs)
	return embeddings, err
}

func gnnGradient(ctx context.Context, r *struct {
	networkRequest
	networkTargets
},
) (any, error) {
	m := r.Network.model()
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
