package feature_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"lemango/gonative/color"
	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/kernel"
)

// python/tests/test_definitions.py compares every map with its plain definition.

type degrees struct{}

func (degrees) Check() error { return nil }

func (degrees) Counter() feature.Counter {
	return func(_ context.Context, g *graph.Graph, t *feature.Tally) error {
		for v, label := range g.Labels {
			t.Add(color.Join(label, uint64(g.Degree(v))), 1, int32(v))
		}
		return nil
	}
}

func ExampleMap() {
	path, _ := graph.Pack(graph.Input{Nodes: 3, Edges: [][2]int{{0, 1}, {1, 2}}})
	self, _ := (&kernel.Kernel{Map: degrees{}}).Diagonal(context.Background(), path)
	fmt.Println(self)
	// Output: [5]
}

func counts(t *rapid.T, m feature.Map, g graph.Input) map[uint64]float64 {
	all := map[uint64]float64{}
	tally := feature.Tally{Emit: func(c *color.Counts) error {
		for i, key := range c.Keys {
			if _, repeated := all[key]; repeated {
				t.Fatal("a colour is in two batches")
			}
			all[key] = c.Values[i]
		}
		return nil
	}}
	graphtest.Check(t, tally.Count(t.Context(), m.Counter(), graphtest.Derive(t, g)))
	return all
}

func TestCountsDoNotDependOnNumbering(t *testing.T) {
	for _, name := range feature.Names() {
		if slices.Contains([]string{"SampledWL", "FiltrationKernel", "HashGraphKernel"}, name) { // these need a fit, or draw by number
			continue
		}
		t.Run(name, func(t *testing.T) {
			m, err := feature.New(name)
			graphtest.Check(t, err)
			graphtest.Property(t, func(t *rapid.T) {
				g := graphtest.Draw(t, 7)
				names := rapid.Permutation([]int{0, 1, 2, 3, 4, 5, 6}[:g.Nodes]).Draw(t, "names")
				if !maps.Equal(counts(t, m, g), counts(t, m, graphtest.Renumber(g, names))) {
					t.Fatal("the counts differ")
				}
			})
		})
	}
}
