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
	known []memo
}

// memo remembers the type of a subgraph whose vertices came in a certain order.
type memo struct{ ordered, typ uint64 }

// NewTyper returns a Typer.
func NewTyper() *Typer { return &Typer{known: make([]memo, 1<<14)} }

// Type returns the type of the subgraph of g on the given distinct vertices.
func (t *Typer) Type(ctx context.Context, g *graph.Graph, set []int32) uint64 {
	return t.typeOf(ctx, g, set, false)
}

// RootedType is [Typer.Type] for isomorphisms that also map set[0] to set[0].
func (t *Typer) RootedType(ctx context.Context, g *graph.Graph, set []int32) uint64 {
	return t.typeOf(ctx, g, set, true)
}

func (t *Typer) typeOf(ctx context.Context, g *graph.Graph, set []int32, rooted bool) uint64 {
	ordered := t.induce(g, set, rooted)
	m := &t.known[ordered%uint64(len(t.known))]
	if m.ordered != ordered {
		t.ctx = ctx
		*m = memo{ordered, t.hash(t.sub, run.Resize(&t.order, len(set)), false)}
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
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			if j := t.place[g.Head[a]]; j > 0 {
				s.head, s.label = append(s.head, j-1), append(s.label, g.ArcLabel(a))
				own += g.ArcLabel(a) * color.Mix(uint64(j))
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
