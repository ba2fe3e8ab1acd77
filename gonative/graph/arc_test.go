package graph_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
)

// eachWithHubs visits random multigraphs in one Graph, so that what it listed for one must not outlast it.
func eachWithHubs(t *testing.T, visit func(g *graph.Graph)) {
	random := rand.New(rand.NewPCG(1, 0))
	var g graph.Graph
	for i := range 12 {
		input := graph.Input{Nodes: 60 + random.IntN(40), Directed: i%3 > 0}
		for range 4 * input.Nodes {
			e := [2]int{random.IntN(input.Nodes), random.IntN(input.Nodes)}
			if random.IntN(2) == 0 {
				e[random.IntN(2)] = random.IntN(2)
			}
			input.Edges, input.EdgeLabels = append(input.Edges, e), append(input.EdgeLabels, graph.Int(random.Int64N(3)))
		}
		g.Set(graphtest.Derive(t, input).Stored)
		visit(&g)
	}
}

func TestArcFindsWhatAScanFinds(t *testing.T) {
	eachWithHubs(t, func(g *graph.Graph) {
		for v := range int32(g.N) {
			for w := range int32(g.N) {
				want := int32(slices.Index(g.Neighbors(int(v)), w))
				if want >= 0 {
					want += g.Start[v]
				}
				if got := g.Arc(v, w); got != want {
					t.Fatalf("the arc from %d to %d is %d, not %d", v, w, got, want)
				}
			}
		}
	})
}
