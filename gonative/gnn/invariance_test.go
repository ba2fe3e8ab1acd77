package gnn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
)

// moved returns a graph with its vertices renumbered, and turned and shifted in the plane of any attributes.
func moved(g graph.Input, random *rand.Rand) graph.Input {
	place, h := random.Perm(g.Nodes), graph.Input{Nodes: g.Nodes, NodeAttributes: slices.Clone(g.NodeAttributes)}
	for _, e := range random.Perm(len(g.Edges)) {
		h.Edges = append(h.Edges, [2]int{place[g.Edges[e][1]], place[g.Edges[e][0]]})
	}
	sin, cos := math.Sincos(random.Float64())
	for v, point := range g.NodeAttributes {
		h.NodeAttributes[place[v]] = []float64{cos*point[0] - sin*point[1] + 3, sin*point[0] + cos*point[1]}
	}
	return h
}

// Unlabelled graphs are full of ties, and in the first two, 1-WL confuses vertices with unlike surroundings.
func TestNumberingAndRotationChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	inputs := []graph.Input{
		graphtest.Where(24, func(u, v int) bool {
			return v-u == 1 && v != 3 && v != 7 || u == 0 && v == 2 || u == 3 && v == 6 || u == 7 && v == 23
		}),
		graphtest.Where(14, func(u, v int) bool { return u == 0 || v-u == 1 && v != 4 || u == 1 && v == 3 || u == 4 && v == 13 }),
	}
	for range 12 {
		inputs = append(inputs, graphtest.Where(4+random.IntN(16), func(int, int) bool { return random.IntN(6) == 0 }))
	}
	targets := Targets{Classes: slices.Repeat([]int32{0, 1}, len(inputs)/2)}
	for _, coordinates := range []string{`, "n_coordinates": 0}`, `, "n_coordinates": 2}`} {
		var others []graph.Input
		for _, g := range inputs {
			others = append(others, moved(g, random))
		}
		for _, options := range append(variants()[6:], `{"orders": [1, 2, 3]}`) {
			m := trained(t, options[:len(options)-1]+coordinates, graphtest.Pack(t, inputs...), targets)
			want, err := m.Embed(t.Context(), graphtest.Pack(t, inputs...))
			graphtest.Check(t, err)
			got, err := m.Embed(t.Context(), graphtest.Pack(t, others...))
			graphtest.Check(t, err)
			if !floats.EqualApprox(got.Data, want.Data, 1e-4) {
				t.Errorf("%s%s: the embeddings differ by %g", options, coordinates, floats.Distance(got.Data, want.Data, math.Inf(1)))
			}
		}
		for i := range inputs {
			for range inputs[i].Nodes {
				inputs[i].NodeAttributes = append(inputs[i].NodeAttributes, []float64{random.Float64(), random.Float64()})
			}
		}
	}
}
