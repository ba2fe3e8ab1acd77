package graph

import (
	"cmp"
	"slices"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/multi"
)

// FromGonum describes a gonum graph or multigraph for [Pack], with its nodes in
// order of ID. Direction and weights are kept. The function label may be nil.
func FromGonum(g gonum.Graph, label func(gonum.Node) Label) Input {
	nodes := gonum.NodesOf(g.Nodes())
	slices.SortFunc(nodes, func(a, b gonum.Node) int { return cmp.Compare(a.ID(), b.ID()) })
	number := make(map[int64]int, len(nodes))
	in := Input{Nodes: len(nodes)}
	_, in.Directed = g.(gonum.Directed)
	for v, node := range nodes {
		number[node.ID()] = v
		if label != nil {
			in.NodeLabels = append(in.NodeLabels, label(node))
		}
	}
	add := func(u, v int, edge any) {
		in.Edges = append(in.Edges, [2]int{u, v})
		if weighted, ok := edge.(interface{ Weight() float64 }); ok {
			in.Weights = append(in.Weights, weighted.Weight())
		}
	}
	for u, node := range nodes {
		for _, other := range gonum.NodesOf(g.From(node.ID())) {
			v := number[other.ID()]
			if !in.Directed && v < u {
				continue
			}
			if m, ok := g.(gonum.Multigraph); ok {
				for _, line := range gonum.LinesOf(m.Lines(node.ID(), other.ID())) {
					add(u, v, line)
				}
			} else {
				add(u, v, g.Edge(node.ID(), other.ID()))
			}
		}
	}
	return in
}

// Gonum returns the vertices and edges of graph i as a weighted gonum
// multigraph, directed if the graph is. Missing weights are 1.
func (c *Collection) Gonum(i int) gonum.Graph {
	var g interface {
		gonum.Graph
		gonum.WeightedMultigraphBuilder
	} = multi.NewWeightedUndirectedGraph()
	if len(c.Directed) > 0 && c.Directed[i] {
		g = multi.NewWeightedDirectedGraph()
	}
	given := (&Source{Collection: c, Labeling: Labeling{NoLabels, true}}).Loader()(i)
	for v := range given.N {
		g.AddNode(multi.Node(v))
	}
	for e, u := range given.From {
		weight := 1.0
		if len(given.Weights) > 0 {
			weight = given.Weights[e]
		}
		g.SetWeightedLine(g.NewWeightedLine(multi.Node(u), multi.Node(given.To[e]), weight))
	}
	return g
}
