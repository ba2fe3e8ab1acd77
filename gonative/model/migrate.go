package model

import "maps"

// attributes are those that fit gave an estimator of format 1.
type attributes object

// take removes an attribute and returns it, so that what is left at the end is what a user added.
func (a attributes) take(name string) any {
	value := a[name]
	delete(a, name)
	return value
}

// object migrates an estimator or Graphs.
func (f *format1) object(value any) object {
	if kind, _ := split(value); kind == "graphs" {
		return object{"kind": graphsKind, "fitted": f.graphs(value)}
	}
	parts := f.items(value, "estimator", 3)
	kind, _ := parts[0].(string)
	parameters, old := f.values(f.dict(parts[1])), attributes(f.dict(parts[2]))
	migrated := object{"kind": kind, "parameters": parameters}
	switch kind { // so that fitting again does what it did
	case "SampledWL":
		parameters["count_explored"] = false
	case "KGNNClassifier":
		parameters["n_radial"] = 0
	case "KGNNRegressor":
		parameters["n_radial"], parameters["linear_start"] = 0, false
	}
	if _, fitted := old["reading_"]; fitted && f.err == nil {
		migrated["reading"] = f.plain(old.take("reading_"))
		migrated["fitted"] = f.state(kind, old)
		if kind == "KernelSVC" {
			parameters["decision_function_shape"] = "ovo" // the only one that there was
		}
	}
	migrated["notes"] = f.values(old)
	return migrated
}

func (f *format1) state(kind string, old attributes) object {
	switch kind {
	case "KernelSVC":
		return f.svc(old)
	case "KernelRidge":
		return f.ridge(old)
	case "KGNNClassifier":
		return with(f.network(old), object{"classes": f.classes(old.take("classes_"))})
	case "KGNNRegressor":
		return with(f.network(old), object{"target_shape": f.plain(old.take("target_shape_"))})
	case "FeatureMap":
		return f.featureMap(old)
	case "Nystroem":
		return object{
			"kernel":            f.object(old.take("kernel_")),
			"component_indices": f.plain(old.take("component_indices_")),
			"normalization":     f.matrix(f.array(old.take("normalization_"))),
		}
	case "KernelDistance":
		return object{"kernel": f.object(old.take("kernel_")), "diagonal": f.plain(old.take("diagonal_"))}
	}
	return object{"description": f.description(old.take("description_")), "graphs": f.object(old.take("graphs_"))}
}

func with(members, more object) object {
	maps.Copy(members, more)
	return members
}

func (f *format1) graphs(value any) object {
	parts := f.items(value, "graphs", 4)
	collection := object{"nodes": f.columns(parts[0]), "edges": f.columns(parts[1]), "directed": f.plain(parts[2])}
	return object{"collection": collection, "n_coordinates": parts[3]}
}

// columns migrates the vertices or the edges.
func (f *format1) columns(value any) object {
	parts := f.items(value, "items", 3)
	columns := object{}
	for name, column := range f.dict(parts[1]) {
		if name == "attributes" {
			columns[name] = f.matrix(f.array(column))
		} else {
			columns[name] = f.plain(column)
		}
	}
	return with(columns, object{"start": f.plain(parts[0]), "values": f.plain(parts[2])})
}

// description keeps the colours of format 1, whose RandomWalk marked arcs that have no opposite,
// and whose SampledWL counted the samples alone.
func (f *format1) description(value any) any {
	description := f.plain(value)
	node, _ := description.(object)
	for node != nil {
		if node["name"] == "RandomWalk" && node["decay"] == nil {
			node["mark_one_way"] = true
		}
		if node["name"] == "SampledWL" {
			node["count_explored"] = false
		}
		node, _ = node["base"].(object)
	}
	return description
}

// kernelModel migrates what KernelSVC and KernelRidge share.
func (f *format1) kernelModel(old attributes) object {
	return object{
		"kernel":      f.object(old.take("kernel_")),
		"best_params": f.values(f.dict(old.take("best_params_"))),
		"best_score":  f.plain(old.take("best_score_")),
	}
}

func (f *format1) svc(old attributes) object {
	old.take("intercept_") // the machines have it
	return with(f.kernelModel(old), object{
		"classes":  f.classes(old.take("classes_")),
		"machines": f.plain(old.take("machines_")),
		"support":  f.plain(old.take("support_")),
	})
}

func (f *format1) ridge(old attributes) object {
	dual, intercept := f.array(old.take("dual_coef_")), f.plain(old.take("intercept_"))
	shape := []int{}
	if len(dual.shape) == 2 {
		shape = dual.shape[1:]
	} else {
		intercept = []any{intercept}
	}
	return with(f.kernelModel(old), object{"dual_coef": f.matrix(dual), "intercept": intercept, "target_shape": shape})
}

func (f *format1) network(old attributes) object {
	parts := f.dict(old.take("network_"))
	network := object{"types": f.plain(parts["types"]), "weights": f.plain(parts["weights"])}
	for key, member := range f.dict(parts["description"]) {
		network[key] = f.plain(member)
	}
	return object{"network": network, "history": f.plain(old.take("history_")), "best_epoch": old.take("best_epoch_")}
}

func (f *format1) featureMap(old attributes) object {
	state := object{"kernel": f.object(old.take("kernel_")), "vocabulary": f.plain(old.take("vocabulary_"))}
	columns := old.take("n_features_out_")
	if state["vocabulary"] == nil {
		state["hashed"] = columns
	}
	return state
}
