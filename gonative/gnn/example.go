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
	levels []level // one per order

	// The rest belongs to order 1.
	attributes    simd.Matrix
	arcs          typed
	arcAttributes simd.Matrix

	work   int       // rows of activations
	pooled []float32 // with HeadOnly, the embedding, which does not change
}

// typed gives items their types: first by a numbering within the graph, and
// after number by their rows in the network's tables.
type typed struct {
	types    []int32
	distinct []uint64
}

// level is the sets of one order.
type level struct {
	typed
	local simd.Lists
	below simd.Lists // the rows of the lower order that feed each set

	faces     simd.Lists // for global neighbours: each set's subsets of one vertex less
	faceCount int
	global    []float32 // what each set's sum over global neighbours is multiplied by
}

func (l *level) len() int { return len(l.types) }

// encoder turns graphs into examples. It serves one goroutine.
type encoder struct {
	*Model
	builders []setBuilder
	table    color.Table
	reals    []float64
}

func (e *encoder) typed(colors []uint64) typed {
	t := typed{types: make([]int32, len(colors))}
	e.table.Reset()
	e.table.Number(colors, t.types)
	t.distinct = slices.Clone(e.table.Keys)
	return t
}

func (e *encoder) standardized(s graph.Standard, a graph.Attributes, rows int) simd.Matrix {
	e.reals = s.Apply(e.reals[:0], a)
	data := make([]float32, rows*s.Dim())
	for i, x := range e.reals {
		data[i] = float32(x)
	}
	return simd.NewMatrix(data, rows, s.Dim())
}

func (e *encoder) encode(ctx context.Context, g *graph.Graph) (*example, error) {
	x := &example{levels: make([]level, len(e.Orders)), work: 8}
	for i, k := range e.Orders {
		if k == 1 {
			e.encodeVertices(g, x)
		} else if err := e.encodeSets(ctx, g, i, &x.levels[i]); err != nil {
			return nil, err
		}
		x.work += x.levels[i].len()
	}
	return x, ctx.Err()
}

func (e *encoder) encodeVertices(g *graph.Graph, x *example) {
	x.levels[0] = level{typed: e.typed(g.Labels), local: simd.Lists{Start: slices.Clone(g.Start), Index: slices.Clone(g.Head)}}
	x.attributes = e.standardized(e.Nodes, g.NodeAttributes, g.N)
	if !e.Messages {
		return
	}
	labels := make([]uint64, len(g.Head))
	for a := range labels {
		labels[a] = color.Mix(g.ArcLabel(int32(a)))
	}
	x.arcs, x.work = e.typed(labels), x.work+len(labels)
	x.arcAttributes = e.standardized(e.Edges, arcAttributes(g, e.Edges.Dim()), len(g.Head))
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
		if along[ends] = append(along[ends], e); !g.Directed {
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

func (e *encoder) encodeSets(ctx context.Context, g *graph.Graph, i int, l *level) (err error) {
	b := &e.builders[i]
	b.Config, b.k = &e.Config, e.Orders[i]
	if err := b.list(ctx, g); err != nil {
		return err
	}
	l.typed = e.typed(b.types(ctx))
	if l.local, err = b.local(ctx); err != nil {
		return err
	}
	if lower := e.lower(i); lower >= 0 && e.Orders[lower] == 1 {
		l.below, err = b.lists(ctx, func(_ uint64, v int32) { b.index = append(b.index, v) })
	} else if lower >= 0 {
		l.below, err = b.subsets(ctx, &e.builders[lower])
	}
	if e.Neighbors != "global" || err != nil {
		return err
	}
	if l.faces, l.faceCount, err = b.faces(ctx); err != nil {
		return err
	}
	sharing := make([]int, l.faceCount)
	for _, face := range l.faces.Index {
		sharing[face]++
	}
	l.global = make([]float32, l.len())
	for s := range l.global {
		count := -len(l.local.Of(s))
		for _, face := range l.faces.Of(s) {
			count += sharing[face] - 1
		}
		if l.global[s] = float32(min(count, 1)); count > 0 && e.Aggregation == "mean" {
			l.global[s] /= float32(count)
		}
	}
	return nil
}

// lower returns the place in Orders of the order that feeds Orders[i], or -1.
func (c *Config) lower(i int) int {
	switch {
	case c.Hierarchy == "subsets":
		return i - 1
	case c.Hierarchy == "vertices" && i > 0 && c.Orders[0] == 1:
		return 0
	}
	return -1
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
			if examples[i], err = e.encode(ctx, g); err != nil {
				return err
			}
			stage.Add(1)
			numbers := 0
			for _, l := range examples[i].levels {
				numbers += 4*l.len() + len(l.local.Index) + len(l.below.Index) + len(l.faces.Index)
			}
			return held.Add(4 * numbers)
		}
	})
}
