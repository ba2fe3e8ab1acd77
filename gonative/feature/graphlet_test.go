package feature

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/internal/tally"
	"lemango/gonative/subgraph"
)

// drawWithHubs draws a graph whose first vertices have many edges. Labels and directions vary with the seed.
func drawWithHubs(t *testing.T, seed, n, edges int) *graph.Graph {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	g := graph.Input{Nodes: n, Directed: seed%3 == 0}
	for range n {
		g.NodeLabels = append(g.NodeLabels, graph.Int(random.Int64N(int64(1+seed%4))))
	}
	for range edges {
		g.Edges = append(g.Edges, [2]int{random.IntN(1 + random.IntN(n)), random.IntN(n)})
		g.EdgeLabels = append(g.EdgeLabels, graph.Int(random.Int64N(int64(1+seed%5/3))))
	}
	return graphtest.Derive(t, g)
}

// tallied returns what a counter counts.
func tallied(t *testing.T, count Counter, g *graph.Graph) map[uint64]float64 {
	all := map[uint64]float64{}
	sheet := tally.Counting(tally.Unfolded, func(c *color.Counts) error {
		for i, key := range c.Keys {
			all[key] = c.Values[i]
		}
		return nil
	})
	graphtest.Check(t, sheet.Count(t.Context(), count, g))
	return all
}

// traced returns what a counter traces, which it does one occurrence at a time.
func traced(t *testing.T, count Counter, g *graph.Graph) map[uint64]float64 {
	all := map[uint64]float64{}
	graphtest.Check(t, tally.Tracing(func(o tally.Occurrence) { all[o.Keys[0]] += o.Count }).Count(t.Context(), count, g))
	return all
}

func TestCountingQuadsEqualsListingThem(t *testing.T) {
	quads := quadCounter{typer: subgraph.NewTyper()}
	counting := tally.Trusted(func(ctx context.Context, g *graph.Graph, sheet *tally.Sheet) error {
		quads.g = g
		quads.arms.set(g)
		return quads.count(ctx, sheet)
	})
	listing := (&Graphlet{Size: 4}).Counter()
	for seed := range 120 {
		g := drawWithHubs(t, seed, 1+seed%13, seed/2)
		if !maps.Equal(tallied(t, counting, g), traced(t, listing, g)) {
			t.Fatalf("the counts differ for seed %d", seed)
		}
	}
}

func TestAHubsQuadsAreNotListed(t *testing.T) {
	star := graph.Input{Nodes: 100_001}
	for leaf := range 100_000 {
		star.Edges = append(star.Edges, [2]int{leaf, 100_000})
	}
	m, g := &Graphlet{Size: 4}, graphtest.Derive(t, star)
	_, err := m.Cost(g)
	graphtest.Check(t, err)
	counts := tallied(t, m.Counter(), g)
	for _, count := range counts {
		if len(counts) != 1 || count != 100_000*99_999*99_998/6 {
			t.Fatalf("got %v", counts)
		}
	}
}

func TestPooledTriplesLeaveEachVertexItsShare(t *testing.T) {
	shares := func(ctx context.Context, g *graph.Graph) map[[2]uint64]float64 {
		all := map[[2]uint64]float64{}
		graphtest.Check(t, tally.Tracing(func(o tally.Occurrence) {
			for _, v := range o.At {
				all[[2]uint64{o.Keys[0], uint64(v)}] += o.Count / float64(len(o.At))
			}
		}).Count(ctx, NewGraphlet().Counter(), g))
		return all
	}
	for seed := range 120 {
		g := drawWithHubs(t, seed, 1+seed%13, seed/2)
		if !maps.EqualFunc(shares(tally.WithPooling(t.Context()), g), shares(t.Context(), g), func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Fatalf("the shares differ for seed %d", seed)
		}
	}
}
