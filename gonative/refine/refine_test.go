package refine_test

import (
	"context"
	"fmt"
	"maps"
	"testing"

	"pgregory.net/rapid"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/refine"
)

func ExampleHashes() {
	triangles := graph.Input{Nodes: 6, Edges: [][2]int{{0, 1}, {1, 2}, {2, 0}, {3, 4}, {4, 5}, {5, 3}}}
	hexagon := graph.Input{Nodes: 6, Edges: [][2]int{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 0}}}
	graphs, _ := graph.Pack(triangles, hexagon)
	src, _ := graph.NewSource(context.Background(), graphs, graph.Labeling{})
	for k := 1; k <= 2; k++ {
		hashes, _ := refine.Hashes(context.Background(), src, k, refine.Local)
		fmt.Println(k, hashes[0] == hashes[1])
	}
	// Output:
	// 1 true
	// 2 false
}

func TestProbeGivesTheExactColors(t *testing.T) {
	graphtest.Property(t, func(t *rapid.T) {
		input := graphtest.Draw(t, 7)
		if rapid.Bool().Draw(t, "hubs") {
			input = graphtest.Where(30, func(u, v int) bool { return u < 2 || (u+v)%11 == 0 })
			input.Directed = rapid.Bool().Draw(t, "directed")
		}
		g, k := graphtest.Derive(t, input), rapid.IntRange(2, 3).Draw(t, "k")
		if g.N == 0 {
			return
		}
		var (
			ball  refine.Ball
			probe refine.Probe
		)
		ball.Start(g, k)
		for range 2 {
			ball.Add(rapid.SliceOfN(rapid.Int32Range(0, int32(g.N-1)), k, k).Draw(t, "centre"))
		}
		graphtest.Check(t, ball.Grow(t.Context(), 2))
		exact := refine.Tuples{K: k, Variant: refine.Local}
		graphtest.Check(t, exact.Start(t.Context(), g))
		probe.Start(&ball)
		for round := range 4 {
			if round > 0 {
				graphtest.Check(t, probe.Step(t.Context()))
				graphtest.Check(t, exact.Step(t.Context()))
			}
			for i := range ball.Within(3 - round) {
				if probe.Colors[i] != exact.ColorOf(ball.Tuple(i)) {
					t.Fatalf("tuple %d differs in round %d", i, round)
				}
			}
		}
	})
}

func TestOrbitsStandForAllColors(t *testing.T) {
	graphtest.Property(t, func(t *rapid.T) {
		r := refine.Tuples{K: rapid.IntRange(2, refine.MaxOrbitK).Draw(t, "k"), Variant: refine.Delta}
		graphtest.Check(t, r.Start(t.Context(), graphtest.Derive(t, graphtest.Draw(t, 5))))
		graphtest.Check(t, r.Step(t.Context()))
		all, folded, sizes := map[uint64]float64{}, map[uint64]float64{}, map[uint64]int{}
		for _, c := range r.Colors {
			all[c]++
		}
		graphtest.Check(t, r.Orbits(t.Context(), func(least []uint64, counts []float64, size []uint16) {
			for i, c := range least {
				folded[c] += counts[i]
				sizes[c] = int(size[i])
			}
		}))
		distinct := 0
		for c, size := range maps.All(sizes) {
			if distinct += size; folded[c] != all[c] {
				t.Fatalf("a colour is counted %v times, not %v", folded[c], all[c])
			}
		}
		if distinct != len(all) {
			t.Fatalf("the orbits hold %d colours, not %d", distinct, len(all))
		}
	})
}
