package gnn

import (
	"context"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// example is one graph as the network reads it.
type example struct {
	place       int     // in its collection
	levels      []level // one per order
	descriptors simd.Matrix

	// These belong to order 1.
	attributes    simd.Matrix
	arcs          typed
	arcAttributes simd.Matrix
	arcLengths    []float32

	// prepared is what the architecture's prepare made of the graph.
	prepared any

	target
	work   int       // rows of activations
	pooled []float32 // with HeadOnly, the embedding, which does not change
}

// vertices returns the level of order 1, in a network that has it.
func (x *example) vertices() *level { return &x.levels[0] }

// typed gives items their types: first by a numbering within the graph, and
// after number by their rows in the network's tables.
type typed struct {
	types    []int32
	distinct []uint64
}

// encoder turns graphs into examples. It serves one goroutine.
type encoder struct {
	*Model
	builders []setBuilder
	table    color.Table
	ranker

	keepMembers bool
}

func (e *encoder) typed(colors []uint64) typed {
	t := typed{types: make([]int32, len(colors))}
	e.table.Reset()
	e.table.Number(colors, t.types)
	t.distinct = slices.Clone(e.table.Keys)
	return t
}

// standardized returns the first columns of a, as many as s has, standardised.
func standardized(s graph.Standard, a graph.Attributes, rows int) simd.Matrix {
	m := simd.NewMatrix(make([]float32, rows*s.Dim()), rows, s.Dim())
	for i := 0; i < rows && s.Dim() > 0; i++ {
		for d, x := range a.Row(i)[:s.Dim()] {
			m.Data[i*s.Dim()+d] = float32((x - s.Mean[d]) / s.Deviation[d])
		}
	}
	return m
}

func (e *encoder) encode(ctx context.Context, src *graph.Source, place int, g *graph.Graph) (*example, error) {
	x := &example{place: place, levels: make([]level, len(e.Orders)), work: 8}
	if e.Descriptors.Dim() > 0 {
		x.descriptors = standardized(e.Descriptors, graph.Attributes{Dim: src.Descriptors.Dim, Data: src.Descriptors.Row(place)}, 1)
	}
	for i, k := range e.Orders {
		if k == 1 {
			e.encodeVertices(g, x)
		} else if err := e.encodeSets(ctx, g, i, &x.levels[i]); err != nil {
			return nil, err
		}
		x.work += x.levels[i].len()
	}
	if prepare := e.architecture().prepare; prepare != nil {
		x.prepared = prepare(e, g)
	}
	return x, ctx.Err()
}

func (e *encoder) encodeVertices(g *graph.Graph, x *example) {
	x.levels[0] = level{typed: e.typed(g.Labels), local: simd.Lists{Start: slices.Clone(g.Start), Index: slices.Clone(g.Head)}}
	x.attributes = standardized(e.Nodes, g.NodeAttributes, g.N)
	if !e.Messages {
		return
	}
	labels := make([]uint64, len(g.Head))
	for a := range labels {
		labels[a] = color.Mix(g.ArcLabel(int32(a)))
	}
	x.arcs, x.work = e.typed(labels), x.work+len(labels)
	attributes := arcAttributes(g, e.Edges.Dim())
	x.arcAttributes = standardized(e.Edges, attributes, len(g.Head))
	x.arcLengths = e.arcLengths(g, attributes)
}

// arcAttributes gives each arc the mean attributes of the edges that run along
// it or, if there are none, of those that run against it.
func arcAttributes(g *graph.Graph, dim int) graph.Attributes {
	arcs := graph.Attributes{Dim: dim, Data: make([]float64, len(g.Head)*dim)}
	if dim == 0 {
		return arcs
	}
	if !g.Directed && len(g.Head) == 2*len(g.From) {
		for a, e := range g.Edge {
			copy(arcs.Row(a), g.EdgeAttributes.Row(int(e)))
		}
		return arcs
	}
	along := map[[2]int32][]int{}
	for e, u := range g.From {
		ends := [2]int32{u, g.To[e]}
		along[ends] = append(along[ends], e)
		if !g.Directed {
			back := [2]int32{g.To[e], u}
			along[back] = append(along[back], e)
		}
	}
	for v := range int32(g.N) {
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			edges := along[[2]int32{v, g.Head[a]}]
			if len(edges) == 0 {
				edges = along[[2]int32{g.Head[a], v}]
			}
			for _, e := range edges {
				for d, x := range g.EdgeAttributes.Row(e) {
					arcs.Row(int(a))[d] += x / float64(len(edges))
				}
			}
		}
	}
	return arcs
}

// parts lists what has types: the orders, and then the arcs.
func (x *example) parts() []*typed {
	var parts []*typed
	for i := range x.levels {
		parts = append(parts, &x.levels[i].typed)
	}
	return append(parts, &x.arcs)
}

// number replaces the types by their rows. Row 0, which stays zero, is for
// types that the training graphs lack.
func (x *example) number(known []color.Table) {
	var rows []int32
	for p, part := range x.parts() {
		rows = rows[:0]
		for _, typ := range part.distinct {
			rows = append(rows, int32(known[p].Find(typ)+1))
		}
		for i, local := range part.types {
			part.types[i] = rows[local]
		}
		part.distinct = nil
	}
}

func (m *Model) newEncoder() *encoder {
	return &encoder{Model: m, builders: make([]setBuilder, len(m.Orders))}
}

// encodeAll returns an example per graph, with types not yet numbered.
func (m *Model) encodeAll(ctx context.Context, src *graph.Source) ([]*example, error) {
	examples, stage := make([]*example, src.Len()), run.Begin(ctx, "listing sets", float64(src.Len()))
	held := run.NewLedger(ctx, 0.5, "holding the sets of all graphs", setsAdvice)
	return examples, src.Each(ctx, func() func(int, *graph.Graph) error {
		e := m.newEncoder()
		return func(i int, g *graph.Graph) (err error) {
			if examples[i], err = e.encode(ctx, src, i, g); err != nil {
				return err
			}
			stage.Add(1)
			x := examples[i]
			numbers := len(x.attributes.Data) + len(x.arcs.types) + len(x.arcAttributes.Data) + len(x.arcLengths)
			for _, l := range x.levels {
				numbers += 4*l.len() + len(l.local.Index) + len(l.below.Index) + len(l.faces.Index)
			}
			return held.Add(4 * numbers)
		}
	})
}
