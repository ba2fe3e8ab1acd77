package algorithm

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
)

func TestWalksAroundAHubAreThePowersOfTheMatrix(t *testing.T) {
	const n = 60
	random := rand.New(rand.NewPCG(1, 0))
	for _, directed := range []bool{false, true} {
		input, step := graph.Input{Nodes: n, Directed: directed}, mat.NewDense(n, n, nil)
		for v := 1; v < n; v++ {
			for _, e := range [][2]int{{0, v}, {v, 0}, {v, random.IntN(v)}} {
				if random.IntN(3) > 0 {
					input.Edges = append(input.Edges, e)
					step.Set(e[0], e[1], 1)
					if !directed {
						step.Set(e[1], e[0], 1)
					}
				}
			}
		}
		var walks, power mat.Dense
		walks.CloneFrom(step)
		for length := 2; length <= 3; length++ {
			power.Pow(step, length)
			walks.Add(&walks, &power)
		}
		weights, err := (&EdgeWeigher{Kind: "walks", WalkLength: 3}).Weigh(t.Context(), graphtest.Derive(t, input))
		graphtest.Check(t, err)
		for e, ends := range input.Edges {
			if want := walks.At(ends[0], ends[1]); weights[e] != want {
				t.Fatalf("edge %v weighs %v, not %v", ends, weights[e], want)
			}
		}
	}
}
