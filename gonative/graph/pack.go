package graph

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// Input describes one graph for [Pack]. Only Nodes is required.
type Input struct {
	Nodes    int      `json:"nodes"`
	Edges    [][2]int `json:"edges"` // pairs of vertices, counted from 0
	Directed bool     `json:"directed"`

	NodeLabels     []Label     `json:"node_labels"`
	EdgeLabels     []Label     `json:"edge_labels"`
	NodeAttributes [][]float64 `json:"node_attributes"`
	EdgeAttributes [][]float64 `json:"edge_attributes"`
	Weights        []float64   `json:"weights"`

	// NodeParts has, by name, a value for each vertex; see [Labels.Parts].
	NodeParts map[string][]Label `json:"node_parts"`

	Descriptors []float64 `json:"descriptors"` // numbers about the whole graph, such as a temperature
}

// Pack copies graphs into a collection.
func Pack(graphs ...Input) (*Collection, error) {
	c := &Collection{NodeStart: []int64{0}, EdgeStart: []int64{0}}
	for i, g := range graphs {
		for _, e := range g.Edges {
			if min(e[0], e[1]) < 0 || max(e[0], e[1]) >= g.Nodes {
				return nil, fmt.Errorf("graph %d has %d vertices, but an edge joins %d and %d", i, g.Nodes, e[0], e[1])
			}
			c.From, c.To = append(c.From, int32(e[0])), append(c.To, int32(e[1]))
		}
		c.NodeStart = append(c.NodeStart, c.NodeStart[i]+int64(g.Nodes))
		c.EdgeStart = append(c.EdgeStart, int64(len(c.From)))
		c.Directed = append(c.Directed, g.Directed)
	}
	if err := c.Validate(); err != nil {
		return nil, err
	}
	p := packer{graphs: graphs}
	c.NodeLabels = p.labels("vertex labels", c.NodeStart, func(g Input) []Label { return g.NodeLabels })
	c.NodeLabels = p.withParts(c.NodeLabels, c.NodeStart)
	c.EdgeLabels = p.labels("edge labels", c.EdgeStart, func(g Input) []Label { return g.EdgeLabels })
	c.NodeAttributes = p.attributes("vertex attributes", c.NodeStart, func(g Input) [][]float64 { return g.NodeAttributes })
	c.EdgeAttributes = p.attributes("edge attributes", c.EdgeStart, func(g Input) [][]float64 { return g.EdgeAttributes })
	c.Weights = p.attributes("weights", c.EdgeStart, func(g Input) [][]float64 {
		return slices.Collect(slices.Chunk(g.Weights, 1))
	}).Data
	c.Descriptors = p.attributes("descriptors", oneEach(len(graphs)), func(g Input) [][]float64 {
		return slices.Collect(slices.Chunk(g.Descriptors, max(1, len(g.Descriptors))))
	})
	if p.err != nil {
		return nil, p.err
	}
	return c, nil
}

// packer keeps an error while the optional parts are packed.
type packer struct {
	graphs []Input
	err    error
}

// gather concatenates one optional part, with zero values for the graphs that
// lack it. The result is nil if they all do.
func gather[T any](p *packer, kind string, start []int64, part func(Input) []T) []T {
	var all []T
	for i, g := range p.graphs {
		items := part(g)
		if len(items) == 0 {
			continue
		}
		if want := int(start[i+1] - start[i]); len(items) != want {
			p.err = fmt.Errorf("graph %d has %d %s, not %d", i, len(items), kind, want)
			return nil
		}
		if all == nil {
			all = make([]T, start[len(p.graphs)])
		}
		copy(all[start[i]:], items)
	}
	return all
}

func (p *packer) labels(kind string, start []int64, part func(Input) []Label) Labels {
	all := gather(p, kind, start, part)
	l := Encode(all, func(l Label) Label { return l })
	if none := int32(slices.Index(l.Values, Label{})); none >= 0 {
		l.Values = slices.Delete(l.Values, int(none), int(none)+1)
		for i, code := range l.Codes {
			if code == none {
				l.Codes[i] = -1
			} else if code > none {
				l.Codes[i]--
			}
		}
	}
	return l
}

// withParts adds to the vertices' labels the parts that any graph names.
func (p *packer) withParts(l Labels, start []int64) Labels {
	var names []string
	for _, g := range p.graphs {
		names = slices.AppendSeq(names, maps.Keys(g.NodeParts))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		values := gather(p, "values of the part "+name, start, func(g Input) []Label { return g.NodeParts[name] })
		if p.err == nil && values != nil {
			l, p.err = l.WithPart(name, values)
		}
	}
	return l
}

func (p *packer) attributes(kind string, start []int64, part func(Input) [][]float64) Attributes {
	rows := gather(p, kind, start, part)
	var a Attributes
	for _, row := range rows {
		a.Dim = max(a.Dim, len(row))
	}
	for i, g := range p.graphs {
		for _, row := range part(g) {
			if len(row) != a.Dim || slices.ContainsFunc(row, func(x float64) bool { return math.IsNaN(x - x) }) {
				p.err = fmt.Errorf("the %s of graph %d must be rows of %d finite numbers", kind, i, a.Dim)
			}
		}
	}
	absent := slices.Repeat([]float64{math.NaN()}, a.Dim)
	for _, row := range rows {
		if row == nil {
			row = absent
		}
		a.Data = append(a.Data, row...)
	}
	return a
}
