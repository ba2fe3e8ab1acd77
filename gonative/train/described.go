package train

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"lemango/gonative/gnn"
	"lemango/gonative/graph"
	"lemango/gonative/model"
	"lemango/internal/document"
)

// Description is a model to train, as the name of its Python class and some of its parameters.
type Description struct {
	Name       string
	parameters map[string]json.RawMessage
}

// Parse reads a description: a name alone, or JSON in which a kernel is as for kernel.Parse.
//
//	{"name": "KernelSVC", "kernel": {"name": "ShortestPath"}, "Cs": [1, 10]}
func Parse(text string) (Description, error) {
	d := Description{Name: strings.TrimSpace(text)}
	if !strings.HasPrefix(d.Name, "{") {
		return d, nil
	}
	if json.Unmarshal([]byte(text), &d.parameters) != nil || json.Unmarshal(d.parameters["name"], &d.Name) != nil {
		return d, errors.New(`a model's description must be a JSON object such as {"name": "KernelSVC"}`)
	}
	delete(d.parameters, "name")
	return d, nil
}

// Into sets the fields of options that the description has parameters for.
func (d Description) Into(options any) error {
	text, err := json.Marshal(d.parameters)
	if err == nil {
		err = document.Unmarshal(text, nil, options)
	}
	return err
}

// Regresses reports whether the description is of a regressor.
func (d Description) Regresses() bool {
	return d.Name == "KernelRidge" || strings.HasSuffix(d.Name, "Regressor")
}

func (d Description) unknown() error {
	return fmt.Errorf("%q is not trained here; choose KernelSVC, KGNNClassifier or GNNClassifier for classes, "+
		"and KernelRidge, KGNNRegressor or GNNRegressor for measurements", d.Name)
}

func (d Description) config() (gnn.Config, error) {
	var chosen gnn.Config
	if strings.HasPrefix(d.Name, "GNN") {
		chosen.Architecture = "gin"
	}
	if err := d.Into(&chosen); err != nil {
		return chosen, err
	}
	config := gnn.DefaultsOf(chosen.Architecture, d.Regresses())
	return config, d.Into(&config)
}

// Classifier trains the classifier that is described.
func Classifier[C Class](ctx context.Context, graphs *graph.Collection, classes []C, d Description) (*model.Object, error) {
	switch d.Name {
	case "KernelSVC":
		var options SVCOptions
		if err := d.Into(&options); err != nil {
			return nil, err
		}
		return SVC(ctx, graphs, classes, options)
	case "KGNNClassifier", "GNNClassifier":
		config, err := d.config()
		if err != nil {
			return nil, err
		}
		return NetworkClassifier(ctx, graphs, classes, config)
	}
	return nil, d.unknown()
}

// Regressor trains the regressor that is described.
func Regressor(ctx context.Context, graphs *graph.Collection, targets graph.Attributes, d Description) (*model.Object, error) {
	switch d.Name {
	case "KernelRidge":
		var options RidgeOptions
		if err := d.Into(&options); err != nil {
			return nil, err
		}
		return Ridge(ctx, graphs, targets, options)
	case "KGNNRegressor", "GNNRegressor":
		config, err := d.config()
		if err != nil {
			return nil, err
		}
		return NetworkRegressor(ctx, graphs, targets, config)
	}
	return nil, d.unknown()
}
