package subgraph_test

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/subgraph"
)

func wholeType(t *testing.T, typer *subgraph.Typer, g graph.Input) uint64 {
	for set := range subgraph.All(g.Nodes, g.Nodes) {
		return typer.Type(t.Context(), graphtest.Derive(t, g), set)
	}
	return 0
}

// There are 156 graphs on six vertices, and 218 directed ones on four.
func TestTypesCountAllSmallGraphs(t *testing.T) {
	typer := subgraph.NewTyper()
	for want, build := range map[int]func(mask int) graph.Input{
		156: func(mask int) graph.Input {
			return graphtest.Where(6, func(u, v int) bool { return mask>>(v*(v-1)/2+u)&1 == 1 })
		},
		218: func(mask int) graph.Input {
			g := graph.Input{Nodes: 4, Directed: true}
			for arc := range 12 {
				if mask>>arc&1 == 1 {
					g.Edges = append(g.Edges, [2]int{arc / 3, (arc/3 + 1 + arc%3) % 4})
				}
			}
			return g
		},
	} {
		types := map[uint64]bool{}
		for mask := range 1 << 15 {
			types[wholeType(t, typer, build(mask))] = true
		}
		if len(types) != want {
			t.Errorf("got %d types, want %d", len(types), want)
		}
	}
}

func TestSymmetricGraphs(t *testing.T) {
	rook := func(n int) graph.Input {
		return graphtest.Where(n*n, func(u, v int) bool { return u/n == v/n || u%n == v%n })
	}
	graphs := map[string]graph.Input{
		"rook 4":  rook(4),
		"rook 12": rook(12),
		"Shrikhande": graphtest.Where(16, func(u, v int) bool {
			return slices.Contains([]int{1, 3, 4, 12, 5, 15}, (v/4-u/4+4)%4*4+(v%4-u%4+4)%4)
		}),
		"hypercube":    graphtest.Where(256, func(u, v int) bool { return bits.OnesCount(uint(u^v)) == 1 }),
		"multipartite": graphtest.Where(120, func(u, v int) bool { return u/3 != v/3 }),
		"windmill":     graphtest.Where(601, func(u, v int) bool { return v == 600 || u/3 == v/3 }),
		"cycle":        graphtest.Where(300, func(u, v int) bool { return v-u == 1 || v-u == 299 }),
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 30 { // unions of cycles with a matching: regular, and mostly rigid
		partner := random.Perm(14)
		graphs[fmt.Sprint("random ", i)] = graphtest.Where(14, func(u, v int) bool {
			return u/7 == v/7 && (v-u == 1 || v-u == 6) || partner[u]/2 == partner[v]/2
		})
	}
	typer := subgraph.NewTyper()
	for name, g := range graphs {
		for range 3 {
			if wholeType(t, typer, g) != wholeType(t, typer, graphtest.Renumber(g, random.Perm(g.Nodes))) {
				t.Errorf("%s: the type depends on the numbering", name)
			}
		}
	}
	if wholeType(t, typer, graphs["rook 4"]) == wholeType(t, typer, graphs["Shrikhande"]) {
		t.Error("two strongly regular graphs have one type")
	}
}

func TestConnectedAndRanks(t *testing.T) {
	graphtest.Property(t, func(t *rapid.T) {
		g, k := graphtest.Derive(t, graphtest.Draw(t, 8)), rapid.IntRange(1, 5).Draw(t, "k")
		var all, want, got [][]int32
		for set := range subgraph.All(g.N, k) {
			all = append(all, slices.Clone(set))
			reached := []int32{set[0]}
			for i := 0; i < len(reached); i++ {
				for _, w := range g.Neighbors(int(reached[i])) {
					if slices.Contains(set, w) && !slices.Contains(reached, w) {
						reached = append(reached, w)
					}
				}
			}
			if len(reached) == k {
				want = append(want, slices.Clone(set))
			}
		}
		for set := range subgraph.Connected(g, k) {
			got = append(got, slices.Sorted(slices.Values(set)))
		}
		slices.SortFunc(got, slices.Compare)
		slices.SortFunc(want, slices.Compare)
		if !slices.EqualFunc(got, want, slices.Equal) || subgraph.AtLeastConnected(g, k) > float64(len(want)) {
			t.Fatalf("got %v, want %v", got, want)
		}
		var ranker subgraph.Ranker
		ranker.Reset(g.N, k)
		for rank, set := range all {
			for w := range int32(g.N) {
				swapped := slices.Sorted(slices.Values(append([]int32{w}, set[1:]...)))
				if other := ranker.Swapped(set, 0, w); (other < 0) != slices.Contains(set, w) || other >= 0 && !slices.Equal(all[other], swapped) {
					t.Fatalf("set %d with %d has the rank %d", rank, w, other)
				}
			}
		}
	})
}
