package subgraph_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/subgraph"
)

func TestASubgraphAtHubsHasItsTypeAndFormAlone(t *testing.T) {
	const n, hubs = 300, 3
	random := rand.New(rand.NewPCG(1, 0))
	for _, directed := range []bool{false, true} {
		input := graphtest.Where(n, func(u, _ int) bool { return random.IntN(20) == 0 || u < hubs && random.IntN(3) > 0 })
		input.Directed = directed
		random.Shuffle(len(input.Edges), reflect.Swapper(input.Edges))
		for range input.Edges {
			input.EdgeLabels = append(input.EdgeLabels, graph.Int(random.Int64N(2)))
		}
		g, typer := graphtest.Derive(t, input), subgraph.NewTyper()
		for range 200 {
			set := []int32{random.Int32N(hubs)}
			for size := 2 + random.IntN(4); len(set) < size; {
				if v := random.Int32N(20); !slices.Contains(set, v) {
					set = append(set, v)
				}
			}
			induced := graph.Input{Nodes: len(set), Directed: directed}
			for e, ends := range input.Edges {
				if u, v := slices.Index(set, int32(ends[0])), slices.Index(set, int32(ends[1])); u >= 0 && v >= 0 {
					induced.Edges, induced.EdgeLabels = append(induced.Edges, [2]int{u, v}), append(induced.EdgeLabels, input.EdgeLabels[e])
				}
			}
			alone, all := graphtest.Derive(t, induced), []int32{0, 1, 2, 3, 4}[:len(set)]
			if typer.RootedType(t.Context(), g, set) != subgraph.NewTyper().RootedType(t.Context(), alone, all) {
				t.Fatalf("the types of %v differ", set)
			}
			if !reflect.DeepEqual(new(subgraph.Orderer).Form(g, set), new(subgraph.Orderer).Form(alone, all)) {
				t.Fatalf("the forms of %v differ", set)
			}
		}
	}
}
