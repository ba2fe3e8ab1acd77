package algorithm

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
)

// aroundHubs returns a random graph in which the first vertices are joined to most others.
func aroundHubs(random *rand.Rand, n, hubs int, directed bool) graph.Input {
	input := graph.Input{Nodes: n, Directed: directed}
	for v := 1; v < n; v++ {
		edges := [][2]int{{v, random.IntN(v)}}
		for hub := range min(hubs, v) {
			edges = append(edges, [2]int{hub, v}, [2]int{v, hub})
		}
		for _, e := range edges {
			if random.IntN(3) > 0 {
				input.Edges = append(input.Edges, e)
			}
		}
	}
	return input
}

func TestWalksAroundHubsAreThePowersOfTheMatrix(t *testing.T) {
	const n = 150
	random := rand.New(rand.NewPCG(1, 0))
	for _, directed := range []bool{false, true} {
		for hubs := range 4 {
			input, step := aroundHubs(random, n, hubs, directed), mat.NewDense(n, n, nil)
			for _, e := range input.Edges {
				step.Set(e[0], e[1], 1)
				if !directed {
					step.Set(e[1], e[0], 1)
				}
			}
			g, walks := graphtest.Derive(t, input), mat.NewDense(n, n, nil)
			var (
				w     = EdgeWeigher{Kind: "walks"}
				power mat.Dense
			)
			for w.WalkLength = 1; w.WalkLength <= 5; w.WalkLength++ {
				if found := len(w.hubs(g)); found != hubs {
					t.Fatalf("%d hubs were found, not %d", found, hubs)
				}
				power.Pow(step, w.WalkLength)
				walks.Add(walks, &power)
				weights, err := w.Weigh(t.Context(), g)
				graphtest.Check(t, err)
				for e, ends := range input.Edges {
					if want := walks.At(ends[0], ends[1]); weights[e] != want {
						t.Fatalf("edge %v weighs %v, not %v", ends, weights[e], want)
					}
				}
			}
		}
	}
}

func TestRoundedCountsOfWalksAreThoseOfExploring(t *testing.T) {
	g := graphtest.Derive(t, aroundHubs(rand.New(rand.NewPCG(2, 0)), 600, 2, false))
	w := EdgeWeigher{Kind: "walks", WalkLength: 15}
	weights, err := w.Weigh(t.Context(), g)
	graphtest.Check(t, err)
	if len(w.hubs(g)) == 0 || slices.Max(weights) < 1<<53 {
		t.Fatal("the graph needs hubs, and more walks")
	}
	plain := EdgeWeigher{WalkLength: w.WalkLength, weights: make([]float64, len(weights))}
	graphtest.Check(t, plain.exploreAll(t.Context(), g, g.Edge, g.Edge))
	if !slices.Equal(weights, plain.weights) {
		t.Error("the weights differ")
	}
}
