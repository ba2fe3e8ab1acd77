package graph

import (
	"fmt"
	"math"
	"slices"
)

// Needs lists the data that a fitted method relies on, and that new graphs
// must therefore have. Attributes are given by their dimension.
type Needs struct {
	NodeLabels     bool `json:"node_labels,omitempty"`
	EdgeLabels     bool `json:"edge_labels,omitempty"`
	NodeAttributes int  `json:"node_attributes,omitempty"`
	EdgeAttributes int  `json:"edge_attributes,omitempty"`
	Weights        bool `json:"weights,omitempty"`
	Descriptors    int  `json:"descriptors,omitempty"`
}

// Available returns the labels that all of the graphs have and the labelling
// uses, and the attributes that any of them has.
func (s *Source) Available() Needs {
	complete := func(l Labels) bool { return len(l.Codes) > 0 && !slices.Contains(l.Codes, -1) }
	dim := func(a Attributes) int {
		if slices.ContainsFunc(a.Data, func(x float64) bool { return !math.IsNaN(x) }) {
			return a.Dim
		}
		return 0
	}
	return Needs{
		NodeLabels:     s.Nodes.FromGraphs() && complete(s.NodeLabels),
		EdgeLabels:     !s.IgnoreEdges && complete(s.EdgeLabels),
		NodeAttributes: dim(s.NodeAttributes),
		EdgeAttributes: dim(s.EdgeAttributes),
	}
}

// Union returns what two methods need together. They were fitted on the same graphs.
func (n Needs) Union(other Needs) Needs {
	return Needs{
		NodeLabels: n.NodeLabels || other.NodeLabels, EdgeLabels: n.EdgeLabels || other.EdgeLabels,
		NodeAttributes: max(n.NodeAttributes, other.NodeAttributes), EdgeAttributes: max(n.EdgeAttributes, other.EdgeAttributes),
		Weights: n.Weights || other.Weights, Descriptors: max(n.Descriptors, other.Descriptors),
	}
}

// Check names the first graph with a vertex or an edge that lacks what is needed.
func (n Needs) Check(c *Collection) error {
	for _, part := range []struct {
		kind, option string
		start        []int64
		labelled     bool
		labels       Labels
		dim          int
		attributes   Attributes
	}{
		{"vertex", "node_labels", c.NodeStart, n.NodeLabels, c.NodeLabels, n.NodeAttributes, c.NodeAttributes},
		{"edge", "edge_labels", c.EdgeStart, n.EdgeLabels, c.EdgeLabels, n.EdgeAttributes, c.EdgeAttributes},
	} {
		for i := range c.Len() {
			lo, hi := part.start[i], part.start[i+1]
			if lo == hi {
				continue
			}
			if part.labelled && (len(part.labels.Codes) == 0 || slices.Contains(part.labels.Codes[lo:hi], -1)) {
				return fmt.Errorf("graph %d lacks the %s labels that were used in fit; supply them, or fit with %s=False", i, part.kind, part.option)
			}
			if dim := present(part.attributes.slice(lo, hi)).Dim; part.dim > 0 && dim != part.dim {
				return fmt.Errorf("graph %d has %d %s attributes, but the method needs %d", i, dim, part.kind, part.dim)
			}
		}
	}
	for i := int64(0); n.Descriptors > 0 && int(i) < c.Len(); i++ {
		if dim := present(c.Descriptors.slice(i, i+1)).Dim; dim != n.Descriptors {
			return fmt.Errorf("graph %d has %d descriptors, but the method needs %d; add them with with_descriptors", i, dim, n.Descriptors)
		}
	}
	for i := 0; n.Weights && i < c.Len(); i++ {
		if _, edges := c.Size(i); edges > 0 && len(c.weights(i)) == 0 {
			return fmt.Errorf("graph %d has no edge weights; give each edge a weight or a single attribute, or choose a setting that needs none", i)
		}
	}
	return nil
}
