package subgraph

import (
	"context"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Typer names induced subgraphs. Two get the same colour exactly when an
// isomorphism between them keeps vertex and arc labels. It serves one goroutine.
// Once a call's context is cancelled, the Typer's results are meaningless.
type Typer struct {
	canonizer
	place []int32 // per vertex of the graph, one more than its place in the set
	sub   small
	order []int32
	arcs  []int32
	known []memo
}

// memo remembers the type of a subgraph whose vertices came in a certain order.
type memo struct{ ordered, typ uint64 }

// NewTyper returns a Typer.
func NewTyper() *Typer { return &Typer{known: make([]memo, 1<<14)} }

// Type returns the type of the subgraph of g on the given distinct vertices.
func (t *Typer) Type(ctx context.Context, g *graph.Graph, set []int32) uint64 {
	return t.typeOf(ctx, t.induce(g, set, false))
}

// RootedType is [Typer.Type] for isomorphisms that also map set[0] to set[0].
func (t *Typer) RootedType(ctx context.Context, g *graph.Graph, set []int32) uint64 {
	return t.typeOf(ctx, t.induce(g, set, true))
}

// Four is a graph on four vertices: the label of each arc, or 0, with those of the vertices on the diagonal.
type Four [4][4]uint64

// TypeOfFour is [Typer.Type] for a subgraph that is written out.
func (t *Typer) TypeOfFour(ctx context.Context, four *Four) uint64 {
	s := &t.sub
	s.start, s.head, s.label, s.colors = append(s.start[:0], 0), s.head[:0], s.label[:0], s.colors[:0]
	var ordered uint64
	for i := range four {
		own := four[i][i]
		s.colors = append(s.colors, own)
		for j, label := range four[i] {
			if j != i && label != 0 {
				s.head, s.label = append(s.head, int32(j)), append(s.label, label)
				own += label * color.Mix(uint64(j+1))
			}
		}
		s.start = append(s.start, int32(len(s.head)))
		ordered = color.Mix(ordered + own)
	}
	return t.typeOf(ctx, ordered)
}

// typeOf returns the type of the subgraph at hand, which has this hash with its vertex order.
func (t *Typer) typeOf(ctx context.Context, ordered uint64) uint64 {
	m := &t.known[ordered%uint64(len(t.known))]
	if m.ordered != ordered {
		t.ctx = ctx
		*m = memo{ordered, t.hash(t.sub, run.Resize(&t.order, len(t.sub.colors)), false)}
	}
	return m.typ
}

// induce builds the subgraph and returns a hash of it with its vertex order.
func (t *Typer) induce(g *graph.Graph, set []int32, rooted bool) uint64 {
	if len(t.place) < g.N {
		run.Zeros(&t.place, g.N)
	}
	for i, v := range set {
		t.place[v] = int32(i + 1)
	}
	s := &t.sub
	s.start, s.head, s.label, s.colors = append(s.start[:0], 0), s.head[:0], s.label[:0], s.colors[:0]
	var ordered uint64
	for i, v := range set {
		own := g.Labels[v]
		if rooted && i == 0 {
			own = color.Join(own, 0)
		}
		s.colors = append(s.colors, own)
		add := func(a, j int32) {
			label := g.ArcLabel(a)
			s.head, s.label = append(s.head, j-1), append(s.label, label)
			own += label * color.Mix(uint64(j))
		}
		if isHub(g, v, set) {
			for _, a := range arcsInto(g, v, set, &t.arcs) {
				add(a, t.place[g.Head[a]])
			}
		} else {
			for a := g.Start[v]; a < g.Start[v+1]; a++ {
				if j := t.place[g.Head[a]]; j > 0 {
					add(a, j)
				}
			}
		}
		s.start = append(s.start, int32(len(s.head)))
		ordered = color.Mix(ordered + own)
	}
	for _, v := range set {
		t.place[v] = 0
	}
	return ordered
}
