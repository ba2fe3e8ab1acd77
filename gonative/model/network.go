package model

import (
	"context"
	"errors"

	"lemango/gonative/calibrate"
	"lemango/gonative/gnn"
	"lemango/gonative/graph"
)

func init() {
	for _, family := range []string{"KGNN", "GNN"} {
		kinds[family+"Classifier"] = func() State { return &NetworkClassifier{} }
		kinds[family+"Regressor"] = func() State { return &NetworkRegressor{} }
	}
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

// embed fills the embeddings, if they are wanted.
func (n *Network) embed(ctx context.Context, graphs *graph.Collection, results Results) error {
	if !results.wants(Embeddings) {
		return nil
	}
	embeddings, err := n.Model.Embed(ctx, graphs)
	copy(results[Embeddings].Data, embeddings.Data)
	return err
}

// NetworkClassifier is a fitted KGNNClassifier or GNNClassifier. Several tasks share their two classes.
type NetworkClassifier struct {
	Network
	Classes Classes `json:"classes"`
}

func (c *NetworkClassifier) check() error {
	if _, classes := c.Model.Questions(); c.Model.Targets.Dim() > 0 || classes != len(c.Classes.Names) {
		return errors.New("the network must have an output for each class")
	}
	return errors.Join(c.Model.Check(), c.Classes.check())
}

func (c *NetworkClassifier) classes(int) *Classes { return &c.Classes }

func (c *NetworkClassifier) widths() map[Output]int {
	tasks, classes := c.Model.Questions()
	return map[Output]int{
		ClassNumbers: tasks, Decisions: tasks * calibrate.Scores(classes), Probabilities: c.Model.Outputs,
		Embeddings: c.Model.EmbeddingWidth(),
	}
}

func (c *NetworkClassifier) predict(ctx context.Context, graphs *graph.Collection, results Results) error {
	if err := c.embed(ctx, graphs, results); err != nil || !results.wants(ClassNumbers, Decisions, Probabilities) {
		return err
	}
	answers, err := c.Model.Classify(ctx, graphs)
	if err != nil {
		return err
	}
	results.answer(answers)
	return nil
}

// NetworkRegressor is a fitted KGNNRegressor or GNNRegressor.
type NetworkRegressor struct {
	Network
	TargetShape TargetShape `json:"target_shape"`
}

func (r *NetworkRegressor) check() error {
	return errors.Join(r.Model.Check(), r.TargetShape.check(r.Model.Targets.Dim()))
}

func (r *NetworkRegressor) targetShape() TargetShape { return r.TargetShape }

func (r *NetworkRegressor) widths() map[Output]int {
	return map[Output]int{Values: r.Model.Outputs, Embeddings: r.Model.EmbeddingWidth()}
}

func (r *NetworkRegressor) predict(ctx context.Context, graphs *graph.Collection, results Results) error {
	if err := r.embed(ctx, graphs, results); err != nil || !results.wants(Values) {
		return err
	}
	values, err := r.Model.Predict(ctx, graphs)
	copy(results[Values].Data, values.Data)
	return err
}
