package model

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/gnn"
	"lemango/gonative/graph"
)

func init() {
	kinds["KGNNClassifier"] = func() State { return &NetworkClassifier{} }
	kinds["KGNNRegressor"] = func() State { return &NetworkRegressor{} }
}

// Network is what a fitted classifier and regressor share.
type Network struct {
	Model gnn.Model `json:"network"`
	// History has "loss", "validation_loss", "learning_rate" and "seconds", by epoch.
	History   map[string][]float64 `json:"history"`
	BestEpoch int                  `json:"best_epoch"`
}

// NetworkOf records a model that has just been trained.
func NetworkOf(m *gnn.Model) Network {
	history := map[string][]float64{}
	for _, e := range m.History {
		for name, x := range map[string]float64{"loss": e.Loss, "validation_loss": e.ValidationLoss, "learning_rate": e.Rate, "seconds": e.Seconds} {
			history[name] = append(history[name], x)
		}
	}
	return Network{*m, history, m.BestEpoch}
}

func (n *Network) embeddingWidth() int { return len(n.Model.Orders) * n.Model.Width }

// apply fills the embeddings if they are wanted, and returns the head's outputs if any of these are.
func (n *Network) apply(ctx context.Context, graphs *graph.Collection, results Results, fromHead ...Output) (graph.Attributes, error) {
	if results.wants(Embeddings) {
		embeddings, err := n.Model.Embed(ctx, graphs)
		if err != nil {
			return graph.Attributes{}, err
		}
		copy(results[Embeddings].Data, embeddings.Data)
	}
	if !results.wants(fromHead...) {
		return graph.Attributes{}, nil
	}
	return n.Model.Predict(ctx, graphs)
}

// NetworkClassifier is a fitted KGNNClassifier.
type NetworkClassifier struct {
	Network
	Classes Classes `json:"classes"`
}

func (c *NetworkClassifier) check() error {
	if c.Model.Targets.Dim() > 0 || c.Model.Outputs != len(c.Classes.Names) {
		return errors.New("the network must have an output for each class")
	}
	return errors.Join(c.Model.Check(), c.Classes.check())
}

func (c *NetworkClassifier) classes(int) *Classes { return &c.Classes }

func (c *NetworkClassifier) widths() map[Output]int {
	return map[Output]int{ClassNumbers: 1, Probabilities: c.Model.Outputs, Embeddings: c.embeddingWidth()}
}

func (c *NetworkClassifier) predict(ctx context.Context, graphs *graph.Collection, results Results) error {
	probabilities, err := c.apply(ctx, graphs, results, ClassNumbers, Probabilities)
	if err != nil || probabilities.Dim == 0 {
		return err
	}
	for i := range graphs.Len() {
		results.set(ClassNumbers, i, float64(floats.MaxIdx(probabilities.Row(i))))
		results.set(Probabilities, i, probabilities.Row(i)...)
	}
	return nil
}

// NetworkRegressor is a fitted KGNNRegressor.
type NetworkRegressor struct {
	Network
	TargetShape TargetShape `json:"target_shape"`
}

func (r *NetworkRegressor) check() error {
	return errors.Join(r.Model.Check(), r.TargetShape.check(r.Model.Targets.Dim()))
}

func (r *NetworkRegressor) targetShape() TargetShape { return r.TargetShape }

func (r *NetworkRegressor) widths() map[Output]int {
	return map[Output]int{Values: r.Model.Outputs, Embeddings: r.embeddingWidth()}
}

func (r *NetworkRegressor) predict(ctx context.Context, graphs *graph.Collection, results Results) error {
	values, err := r.apply(ctx, graphs, results, Values)
	copy(results[Values].Data, values.Data)
	return err
}
