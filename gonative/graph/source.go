package graph

import (
	"context"
	"fmt"
	"math"

	"lemango/gonative/run"
)

// Source is a valid collection under a labelling.
type Source struct {
	*Collection
	Labeling
	threads                int      // that fit in memory side by side, or 0 for any number
	nodeColors, edgeColors []uint64 // by code, shifted by one for "no label"
}

// NewSource validates c and checks that its largest graph fits in memory.
func NewSource(ctx context.Context, c *Collection, l Labeling) (*Source, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	nodeLabels, err := l.Nodes.values(c)
	if err != nil {
		return nil, err
	}
	s := &Source{Collection: c, Labeling: l, nodeColors: colorsOf(nodeLabels), edgeColors: colorsOf(c.EdgeLabels.Values)}
	bytes := make([]float64, c.Len())
	for i := range bytes {
		n, m := c.Size(i)
		bytes[i] = 96*float64(n) + 64*float64(m) // a Graph, and the few arrays per vertex that any method keeps beside it
	}
	if err := s.Admit(ctx, bytes, "are its vertices numbered from 0 without gaps?"); err != nil {
		return nil, err
	}
	return s, nil
}

// Admit takes the scratch memory that each graph needs. It refuses a graph that cannot
// fit, and otherwise keeps [Source.Each] to as many threads as fit side by side.
func (s *Source) Admit(ctx context.Context, bytes []float64, advice string) error {
	admitted, err := run.Admit(s.Limit(ctx), bytes, advice)
	if run.Workers(admitted) < run.Workers(ctx) {
		s.threads = run.Workers(admitted)
	}
	return err
}

// Limit returns ctx with no more threads than [Source.Admit] has found room for.
func (s *Source) Limit(ctx context.Context) context.Context {
	if s.threads == 0 || s.threads >= run.Workers(ctx) {
		return ctx
	}
	return run.WithWorkers(ctx, s.threads)
}

func colorsOf(values []Label) []uint64 {
	colors := append(make([]uint64, 0, len(values)+1), NoLabel)
	for _, value := range values {
		colors = append(colors, value.Color())
	}
	return colors
}

// Loader returns a function that derives graph i. It serves one goroutine, and
// each call overwrites the result of the last.
func (s *Source) Loader() func(i int) *Graph {
	var g Graph
	var nodeLabels, edgeLabels []uint64
	return func(i int) *Graph {
		v0, v1, e0, e1 := s.NodeStart[i], s.NodeStart[i+1], s.EdgeStart[i], s.EdgeStart[i+1]
		given := Stored{
			N: int(v1 - v0), From: s.From[e0:e1], To: s.To[e0:e1],
			Directed:       len(s.Directed) > 0 && s.Directed[i],
			NodeLabels:     run.Resize(&nodeLabels, int(v1-v0)),
			NodeAttributes: present(s.NodeAttributes.slice(v0, v1)),
			EdgeAttributes: present(s.EdgeAttributes.slice(e0, e1)),
			Weights:        s.weights(i),
		}
		if s.Descriptors.Dim > 0 {
			given.Descriptors = s.Descriptors.Row(i)
		}
		if s.Nodes.FromGraphs() && len(s.NodeLabels.Codes) > 0 {
			decode(nodeLabels, s.NodeLabels.Codes[v0:v1], s.nodeColors)
		} else {
			for v := range nodeLabels {
				nodeLabels[v] = NoLabel
			}
		}
		if !s.IgnoreEdges && len(s.EdgeLabels.Codes) > 0 {
			given.EdgeLabels = run.Resize(&edgeLabels, int(e1-e0))
			decode(edgeLabels, s.EdgeLabels.Codes[e0:e1], s.edgeColors)
		}
		g.Set(given)
		if s.Nodes == Degrees {
			for v := range nodeLabels {
				degree := g.Degree(v)
				if len(s.degrees) > 0 {
					degree = int(s.degrees[v0+int64(v)])
				}
				nodeLabels[v] = degreeColor(degree)
			}
			g.Relabel(nodeLabels)
		}
		return &g
	}
}

// degreeColor makes degrees the labels that the same integers would be.
func degreeColor(degree int) uint64 { return Int(int64(degree)).Color() }

func decode(dst []uint64, codes []int32, colors []uint64) {
	for i, code := range codes {
		dst[i] = colors[code+1]
	}
}

// weights returns the edge weights of graph i or, failing those, its edges' only attribute.
func (c *Collection) weights(i int) []float64 {
	for _, a := range [...]Attributes{{min(1, len(c.Weights)), c.Weights}, c.EdgeAttributes} {
		if a = present(a.slice(c.EdgeStart[i], c.EdgeStart[i+1])); a.Dim == 1 {
			return a.Data
		}
	}
	return nil
}

// AllWeights returns the weight of every edge, as algorithms see it. Every graph must have weights.
func (c *Collection) AllWeights() []float64 {
	all := make([]float64, 0, len(c.From))
	for i := range c.Len() {
		all = append(all, c.weights(i)...)
	}
	return all
}

// present returns a, or no attributes if it holds NaN.
func present(a Attributes) Attributes {
	if len(a.Data) > 0 && math.IsNaN(a.Data[0]) {
		return Attributes{}
	}
	return a
}

// Error is what went wrong with one graph of a collection.
type Error struct {
	Graph int
	Err   error
}

func (e *Error) Error() string { return fmt.Sprintf("graph %d: %v", e.Graph, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// Each visits every graph, in parallel; see [run.Each]. An error names its graph.
func (s *Source) Each(ctx context.Context, newVisitor func() func(i int, g *Graph) error) error {
	return EachNumber(s.Limit(ctx), s.Len(), func() func(int) error {
		load, visit := s.Loader(), newVisitor()
		return func(i int) error { return visit(i, load(i)) }
	})
}

// EachNumber is [Source.Each] for visitors that load the graphs 0 to n-1 themselves.
func EachNumber(ctx context.Context, n int, newVisitor func() func(i int) error) error {
	batch := max(1, min(64, n/(16*run.Workers(ctx))))
	return run.Each(ctx, (n+batch-1)/batch, func() func(int) error {
		visit := newVisitor()
		return func(task int) error {
			for i := task * batch; i < min(n, (task+1)*batch) && ctx.Err() == nil; i++ {
				if err := visit(i); err != nil {
					return &Error{i, err}
				}
			}
			return ctx.Err()
		}
	})
}
