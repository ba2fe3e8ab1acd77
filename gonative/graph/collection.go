// Package graph holds collections of graphs.
//
// A [Collection] keeps what it was given, in flat arrays. Algorithms see one
// derived structure, a [Graph], which a [Source] builds from those arrays when
// a thread reaches it. That costs about as much as two rounds of refinement and
// leaves the graph in cache, and a collection needs no second copy.
package graph

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/run"
)

// MaxSize bounds the number of vertices, and of edges, in one graph.
const MaxSize = 1<<30 - 1

// Attributes gives each vertex, or each edge, a row of Dim real numbers.
type Attributes struct {
	Dim  int
	Data []float64
}

// Row returns the attributes of item i.
func (a Attributes) Row(i int) []float64 { return a.Data[i*a.Dim : (i+1)*a.Dim] }

func (a Attributes) slice(lo, hi int64) Attributes {
	return Attributes{a.Dim, a.Data[lo*int64(a.Dim) : hi*int64(a.Dim)]}
}

// Collection is a sequence of graphs. Graph i has the vertices NodeStart[i] to
// NodeStart[i+1]-1 and the edges EdgeStart[i] to EdgeStart[i+1]-1. Edges may be
// self-loops or parallel. Everything below To is optional. Where only some
// graphs have attributes or weights, the others hold NaN throughout.
//
// Make one with [Pack], or fill it in directly. Nothing modifies a collection.
type Collection struct {
	NodeStart, EdgeStart []int64
	From, To             []int32 // an edge's ends, counted from 0 within its graph

	Directed                       []bool // per graph: whether its edges are arcs
	NodeLabels, EdgeLabels         Labels
	NodeAttributes, EdgeAttributes Attributes
	Weights                        []float64
	Descriptors                    Attributes // a row per graph, such as a temperature
	Origin                         Origin

	degrees []int32 // per vertex, if it is from [Collection.Induced]
}

// oneEach returns the offsets of n graphs that have one row each.
func oneEach(n int) []int64 {
	start := make([]int64, n+1)
	for i := range start {
		start[i] = int64(i)
	}
	return start
}

// Len returns the number of graphs.
func (c *Collection) Len() int { return max(0, len(c.NodeStart)-1) }

// Size returns the numbers of vertices and edges that graph i was given.
func (c *Collection) Size(i int) (nodes, edges int) {
	return int(c.NodeStart[i+1] - c.NodeStart[i]), int(c.EdgeStart[i+1] - c.EdgeStart[i])
}

// Validate reports the first way in which c is not as its type describes.
func (c *Collection) Validate() error {
	n := c.Len()
	if len(c.NodeStart) == 0 || len(c.EdgeStart) != n+1 || c.NodeStart[0] != 0 || c.EdgeStart[0] != 0 {
		return errors.New("vertex and edge offsets must start at 0 and have one entry more than there are graphs")
	}
	for i := range n {
		if c.NodeStart[i+1] < c.NodeStart[i] || c.EdgeStart[i+1] < c.EdgeStart[i] {
			return fmt.Errorf("graph %d has a negative size", i)
		}
		if nodes, edges := c.Size(i); max(nodes, edges) > MaxSize {
			return fmt.Errorf("%w: graph %d has %d vertices and %d edges, and the limit for each is %d; are its vertices numbered from 0 without gaps?",
				run.ErrTooLarge, i, nodes, edges, MaxSize)
		}
	}
	nodes, edges := int(c.NodeStart[n]), int(c.EdgeStart[n])
	if len(c.From) != edges || len(c.To) != edges {
		return fmt.Errorf("the offsets call for %d edges, but there are %d sources and %d targets", edges, len(c.From), len(c.To))
	}
	if len(c.Directed) != 0 && len(c.Directed) != n {
		return fmt.Errorf("there are %d graphs but %d directed flags", n, len(c.Directed))
	}
	for i := range n {
		size, _ := c.Size(i)
		to := c.To[c.EdgeStart[i]:c.EdgeStart[i+1]]
		for e, u := range c.From[c.EdgeStart[i]:c.EdgeStart[i+1]] {
			if max(uint32(u), uint32(to[e])) >= uint32(size) {
				return fmt.Errorf("graph %d has %d vertices, but its edge %d joins %d and %d", i, size, e, u, to[e])
			}
		}
	}
	return errors.Join(
		c.NodeLabels.validate("vertex", nodes), c.EdgeLabels.validate("edge", edges),
		c.NodeAttributes.validate("vertex attributes", c.NodeStart),
		c.EdgeAttributes.validate("edge attributes", c.EdgeStart),
		c.Descriptors.validate("descriptors", oneEach(n)),
		Attributes{min(1, len(c.Weights)), c.Weights}.validate("edge weights", c.EdgeStart))
}

func (l Labels) validate(kind string, n int) error {
	if len(l.Codes) != 0 && len(l.Codes) != n {
		return fmt.Errorf("there are %d %s labels, not %d", len(l.Codes), kind, n)
	}
	for _, part := range l.Parts {
		if len(part.Values) != len(l.Values) {
			return fmt.Errorf("the part %q has %d values for %d %s labels", part.Name, len(part.Values), len(l.Values), kind)
		}
	}
	for i, code := range l.Codes {
		if code < -1 || int(code) >= len(l.Values) {
			return fmt.Errorf("%s %d has label number %d of %d", kind, i, code, len(l.Values))
		}
	}
	return nil
}

func (a Attributes) validate(kind string, start []int64) error {
	n := start[len(start)-1]
	if a.Dim < 0 || a.Dim > MaxSize || float64(len(a.Data)) != float64(n)*float64(a.Dim) {
		return fmt.Errorf("the %s hold %d numbers, not %d rows of %d", kind, len(a.Data), n, a.Dim)
	}
	if sum := floats.Sum(a.Data); !math.IsInf(sum, 0) && !math.IsNaN(sum) {
		return nil // so every term is finite
	}
	for i := 0; i+1 < len(start); i++ {
		data := a.slice(start[i], start[i+1]).Data
		for _, x := range data {
			if math.IsInf(x, 0) || math.IsNaN(x) != math.IsNaN(data[0]) {
				return fmt.Errorf("the %s of graph %d are not all finite", kind, i)
			}
		}
	}
	return nil
}
