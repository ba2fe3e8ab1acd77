package train

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"lemango/gonative/gnn"
	"lemango/gonative/graph"
	"lemango/gonative/model"
)

// NetworkClassifier trains a KGNNClassifier or, if the config names an architecture, a
// GNNClassifier. Start the config from [gnn.Defaults] or [gnn.DefaultsOf].
func NetworkClassifier[C Class](ctx context.Context, graphs *graph.Collection, classes []C, config gnn.Config) (*model.Object, error) {
	names, numbers, err := encode(graphs, classes)
	if err != nil {
		return nil, err
	}
	trained, err := gnn.Train(ctx, graphs, gnn.Targets{Classes: numbers}, config)
	if err != nil {
		return nil, err
	}
	return networkObject(config, false, graphs, &model.NetworkClassifier{Network: model.NetworkOf(trained), Classes: names})
}

// NetworkRegressor trains a KGNNRegressor or a GNNRegressor on a row of targets per graph, in
// which NaN means not measured. Start the config from [gnn.RegressionDefaults] or [gnn.DefaultsOf].
func NetworkRegressor(ctx context.Context, graphs *graph.Collection, targets graph.Attributes, config gnn.Config) (*model.Object, error) {
	trained, err := gnn.Train(ctx, graphs, gnn.Targets{Values: targets}, config)
	if err != nil {
		return nil, err
	}
	return networkObject(config, true, graphs, &model.NetworkRegressor{Network: model.NetworkOf(trained), TargetShape: shapeOf(targets)})
}

// networkObject gives the Python class those of its parameters that are not at their defaults, and the seed.
func networkObject(config gnn.Config, regression bool, graphs *graph.Collection, state model.State) (*model.Object, error) {
	given, err := membersOf(config)
	if err != nil {
		return nil, err
	}
	defaults, err := membersOf(gnn.DefaultsOf(config.Architecture, regression))
	if err != nil {
		return nil, err
	}
	family, role, foreign := "KGNN", "Regressor", []string{"n_coordinates"}
	if !regression {
		role, foreign = "Classifier", append(foreign, "loss", "linear_start")
	}
	if config.Architecture != "" {
		family, foreign = "GNN", append(foreign, "n_set_layers", "neighbors", "hierarchy", "sets", "max_sets", "aggregation")
		delete(defaults, "architecture")
	}
	delete(defaults, "random_state")
	maps.DeleteFunc(given, func(key string, value any) bool {
		return slices.Contains(foreign, key) || reflect.DeepEqual(value, defaults[key])
	})
	return newObject(family+role, given, graphs, state)
}
