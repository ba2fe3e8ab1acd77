package document

import (
	"reflect"

	"lemango/gonative/graph"
)

// standIns gives types of package graph the methods of [Marshaler] and [Unmarshaler].
var standIns = map[reflect.Type]reflect.Type{
	reflect.TypeFor[graph.Attributes](): reflect.TypeFor[attributes](),
	reflect.TypeFor[graph.Collection](): reflect.TypeFor[collection](),
}

type attributes graph.Attributes

// rows is the form of a matrix.
type rows struct {
	Dim  int       `json:"width"`
	Data []float64 `json:"data"`
}

func (a *attributes) MarshalDocument() (any, error)     { return (*rows)(a), nil }
func (a *attributes) UnmarshalDocument(from Part) error { return from.Into((*rows)(a)) }

type collection graph.Collection

// graphs is the form of a collection.
type graphs struct {
	Nodes       items  `json:"nodes"`
	Edges       items  `json:"edges"`
	Directed    []bool `json:"directed"`
	Descriptors rows   `json:"descriptors"`
}

// items is the vertices or the edges.
type items struct {
	Start      []int64       `json:"start"`
	Values     []graph.Label `json:"values"`
	Parts      []labelPart   `json:"parts"`
	Labels     []int32       `json:"labels"`
	Attributes rows          `json:"attributes"`
	Source     []int32       `json:"source"`
	Target     []int32       `json:"target"`
	Weights    []float64     `json:"weights"`
}

type labelPart struct {
	Name   string        `json:"name"`
	Values []graph.Label `json:"values"`
}

func itemsOf(start []int64, l graph.Labels, a graph.Attributes) items {
	form := items{Start: start, Values: l.Values, Parts: []labelPart{}, Labels: l.Codes, Attributes: rows(a)}
	for _, part := range l.Parts {
		form.Parts = append(form.Parts, labelPart(part))
	}
	return form
}

func (form *items) labels() graph.Labels {
	l := graph.Labels{Values: form.Values, Codes: form.Labels}
	for _, part := range form.Parts {
		l.Parts = append(l.Parts, graph.LabelPart(part))
	}
	return l
}

func (c *collection) MarshalDocument() (any, error) {
	edges := itemsOf(c.EdgeStart, c.EdgeLabels, c.EdgeAttributes)
	edges.Source, edges.Target, edges.Weights = c.From, c.To, c.Weights
	return &graphs{itemsOf(c.NodeStart, c.NodeLabels, c.NodeAttributes), edges, c.Directed, rows(c.Descriptors)}, nil
}

func (c *collection) UnmarshalDocument(from Part) error {
	var form graphs
	err := from.Into(&form)
	nodes, edges := &form.Nodes, &form.Edges
	*c = collection{
		NodeStart: nodes.Start, EdgeStart: edges.Start, From: edges.Source, To: edges.Target,
		Directed: form.Directed, Weights: edges.Weights, NodeLabels: nodes.labels(), EdgeLabels: edges.labels(),
		NodeAttributes: graph.Attributes(nodes.Attributes), EdgeAttributes: graph.Attributes(edges.Attributes),
		Descriptors: graph.Attributes(form.Descriptors),
	}
	return err
}
