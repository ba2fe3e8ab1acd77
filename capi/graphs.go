package main

// #include "types.h"
import "C"

import (
	"context"
	"errors"
	"math"
	"slices"

	"lemango/gonative/dataset"
	"lemango/gonative/graph"
	"lemango/gonative/model"
	"lemango/gonative/run"
)

func takeGraphs(handle *C.const_graphs) (*graph.Collection, error) {
	return take[*graph.Collection](handle, "collection of graphs")
}

//export lemango_graphs_from_arrays
func lemango_graphs_from_arrays(a *C.const_arrays, out **C.lemango_graphs, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		n := int(a.graphs)
		if n < 0 || a.node_start == nil || a.edge_start == nil {
			return errors.New("graphs must not be negative, nor node_start or edge_start NULL")
		}
		c := &graph.Collection{NodeStart: slices.Clone(view[int64](a.node_start, n+1)), EdgeStart: slices.Clone(view[int64](a.edge_start, n+1))}
		nodes, edges := int(c.NodeStart[n]), int(c.EdgeStart[n])
		bytes := 8 * (float64(nodes)*float64(1+a.node_dimension) + float64(edges)*float64(3+a.edge_dimension))
		if err := run.Reserve(ctx, bytes, "copying the graphs", "check node_start and edge_start"); err != nil {
			return err
		}
		reals := func(data *C.double, rows int, dim C.int64_t) graph.Attributes {
			return graph.Attributes{Dim: int(dim), Data: slices.Clone(view[float64](data, rows*int(dim)))}
		}
		c.From, c.To = slices.Clone(view[int32](a.from, edges)), slices.Clone(view[int32](a.to, edges))
		c.Directed = slices.Repeat([]bool{a.directed != 0}, n)
		c.NodeLabels, c.EdgeLabels = graph.Encode(view[int64](a.node_labels, nodes), graph.Int), graph.Encode(view[int64](a.edge_labels, edges), graph.Int)
		c.NodeAttributes, c.EdgeAttributes = reals(a.node_attributes, nodes, a.node_dimension), reals(a.edge_attributes, edges, a.edge_dimension)
		c.Weights = reals(a.weights, edges, 1).Data
		if err := c.Validate(); err != nil {
			return err
		}
		for _, data := range [][]float64{c.NodeAttributes.Data, c.EdgeAttributes.Data, c.Weights} {
			if slices.ContainsFunc(data, math.IsNaN) {
				return errors.New("attributes and weights must be finite")
			}
		}
		give(out, c)
		return nil
	}, a != nil, out != nil)
}

//export lemango_read_tu
func lemango_read_tu(path *C.const_char, directed C.int, out **C.lemango_graphs, targets *C.lemango_matrix, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		d, err := dataset.LoadTU(ctx, C.GoString(path), directed != 0)
		if err != nil {
			return err
		}
		if give(out, d.Graphs); targets != nil {
			*targets = matrixOut(d.Graphs.Len(), d.Targets)
		}
		return nil
	}, path != nil, out != nil)
}

//export lemango_read_graph6
func lemango_read_graph6(path *C.const_char, out **C.lemango_graphs, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		c, err := dataset.LoadGraph6(ctx, C.GoString(path))
		if err == nil {
			give(out, c)
		}
		return err
	}, path != nil, out != nil)
}

//export lemango_graphs_load
func lemango_graphs_load(path *C.const_char, out **C.lemango_graphs, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		c, err := model.LoadGraphs(ctx, C.GoString(path))
		if err == nil {
			give(out, c)
		}
		return err
	}, path != nil, out != nil)
}

//export lemango_graphs_save
func lemango_graphs_save(graphs *C.const_graphs, path *C.const_char, message *C.lemango_error) C.lemango_status {
	return guard(message, func(ctx context.Context) error {
		c, err := takeGraphs(graphs)
		if err != nil {
			return err
		}
		return model.SaveGraphs(ctx, C.GoString(path), c)
	}, path != nil)
}

//export lemango_graphs_count
func lemango_graphs_count(graphs *C.const_graphs) C.int64_t {
	c, err := takeGraphs(graphs)
	if err != nil {
		return -1
	}
	return C.int64_t(c.Len())
}
