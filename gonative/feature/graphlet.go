package feature

import (
	"context"
	"fmt"

	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
	"lemango/gonative/subgraph"
)

func init() { Register("Graphlet", NewGraphlet) }

// NewGraphlet returns the kernel with its default parameters.
func NewGraphlet() *Graphlet { return &Graphlet{Size: 3} }

// Graphlet counts the connected induced subgraphs of Size vertices by labelled
// isomorphism type (§3.1.3). Sizes 3 and 4 count a vertex's like neighbours
// together, so hubs cost little. Size 5 visits each subgraph.
type Graphlet struct {
	Size int `json:"size"`
}

// maxGraphlets bounds the subgraphs visited in one graph: a few minutes' work.
const maxGraphlets = 2e9

// Check implements [Map].
func (m *Graphlet) Check() error { return check.Within("size", m.Size, 3, 5) }

// Cost implements [Coster].
func (m *Graphlet) Cost(g *graph.Graph) (Cost, error) {
	if m.Size == 3 {
		return Cost{Work: float64(8 * len(g.Head))}, nil
	}
	visits := subgraph.AtLeastConnected(g, m.Size)
	var quads quadCounter
	if m.Size == 4 && quads.paysOff(g) {
		visits = min(visits, quads.visits())
	}
	if visits > maxGraphlets {
		return Cost{}, m.tooMany(g)
	}
	return Cost{Work: 50 * visits}, nil
}

func (m *Graphlet) tooMany(g *graph.Graph) error {
	return fmt.Errorf("%w: it has at least %.3g connected subgraphs of %d vertices, and at most %.3g can be visited; use size=3 or SampledWL",
		run.ErrTooLarge, subgraph.AtLeastConnected(g, m.Size), m.Size, maxGraphlets)
}

// Counter implements [Map].
func (m *Graphlet) Counter() Counter {
	var triples tripleCounter
	var typer *subgraph.Typer
	if m.Size > 3 {
		typer = subgraph.NewTyper()
	}
	quads := quadCounter{typer: typer}
	return tally.Trusted(func(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
		switch {
		case m.Size == 3 && !t.IsTracing():
			return triples.count(ctx, g, t)
		case m.Size == 3 && t.MayPool():
			return triples.tracePooled(ctx, g, t)
		case m.Size == 4 && !t.IsTracing() && quads.paysOff(g):
			return quads.count(ctx, t)
		case t.IsTracing() && subgraph.AtLeastConnected(g, m.Size) > maxGraphlets:
			return m.tooMany(g)
		}
		for set := range subgraph.Connected(g, m.Size) {
			if t.Err() != nil {
				break
			}
			if m.Size == 3 {
				t.Add(tripleType(g, set), 1, set...)
			} else {
				t.Add(typer.Type(ctx, g, set), 1, set...)
			}
		}
		return t.Err()
	})
}
