package bridge

import (
	"context"
	"encoding/json"

	"lemango/gonative/gnn"
	"lemango/gonative/kernel"
)

// network is a trained model, with its large parts as arrays.
type network struct {
	Description *gnn.Model      `json:"description"`
	Types       []array[uint64] `json:"types"`
	Weights     array[float32]  `json:"weights"`
}

type networkRequest struct {
	Graphs  graphs
	Config  json.RawMessage
	Network network
	Order   int

	Classes      array[int32]
	ClassWeights array[float64] `json:"class_weights"`
	Values       rows
}

func (r *networkRequest) config() (gnn.Config, error) {
	config := gnn.Defaults()
	err := kernel.Decode(r.Config, &config)
	return config, err
}

func (r *networkRequest) targets() gnn.Targets {
	return gnn.Targets{Classes: r.Classes, ClassWeights: r.ClassWeights, Values: r.Values.attributes()}
}

func (r *networkRequest) model() *gnn.Model {
	var m gnn.Model
	if r.Network.Description != nil {
		m = *r.Network.Description
	}
	m.Weights = r.Network.Weights
	for _, types := range r.Network.Types {
		m.Types = append(m.Types, types)
	}
	return &m
}

func gnnTrain(ctx context.Context, r *networkRequest) (any, error) {
	config, err := r.config()
	if err != nil {
		return nil, err
	}
	m, err := gnn.Train(ctx, r.Graphs.collection(), r.targets(), config)
	if err != nil {
		return nil, err
	}
	trained := network{Description: m, Weights: m.Weights}
	for _, types := range m.Types {
		trained.Types = append(trained.Types, types)
	}
	history := map[string]array[float64]{}
	for _, e := range m.History {
		for name, x := range map[string]float64{"loss": e.Loss, "validation_loss": e.ValidationLoss, "learning_rate": e.Rate, "seconds": e.Seconds} {
			history[name] = append(history[name], x)
		}
	}
	return map[string]any{"network": trained, "history": history, "best_epoch": m.BestEpoch}, nil
}

func gnnPredict(ctx context.Context, r *networkRequest) (any, error) {
	outputs, err := r.model().Predict(ctx, r.Graphs.collection())
	return rowsOf(outputs), err
}

func gnnEmbed(ctx context.Context, r *networkRequest) (any, error) {
	embeddings, err := r.model().Embed(ctx, r.Graphs.collection())
	return rowsOf(embeddings), err
}

func gnnGradient(ctx context.Context, r *networkRequest) (any, error) {
	m := r.model()
	loss, slope, err := m.Gradient(ctx, r.Graphs.collection(), r.targets())
	if err != nil {
		return nil, err
	}
	return map[string]any{"loss": loss, "gradient": array[float32](slope), "tensors": m.Tensors()}, nil
}

func gnnSets(ctx context.Context, r *networkRequest) (any, error) {
	config, err := r.config()
	if err != nil {
		return nil, err
	}
	sets, err := gnn.Sets(ctx, r.Graphs.collection(), config, r.Order)
	results := make([]any, len(sets))
	for i, s := range sets {
		results[i] = []any{array[int32](s.Members), array[uint64](s.Types), array[int32](s.Start), array[int32](s.Neighbors)}
	}
	return results, err
}
