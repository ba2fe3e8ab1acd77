package feature_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"lemango/gonative/color"
	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/internal/tally"
	"lemango/gonative/kernel"
	"lemango/gonative/run"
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
	matrix, _ := kernel.New(degrees{}).Normalized(false).Matrix(context.Background(), path)
	fmt.Println(matrix.At(0, 0))
	// Output: 5
}

// careless counts small integers, and the same ones in every round.
type careless struct {
	count  float64
	vertex int32
}

func (careless) Check() error { return nil }

func (m careless) Counter() feature.Counter {
	return func(_ context.Context, g *graph.Graph, t *feature.Tally) error {
		for range 2 {
			t.Add(uint64(g.N), m.count, m.vertex)
			_ = t.NextRound()
		}
		t.Divide(2)
		return nil
	}
}

func TestATallyCannotBeMisused(t *testing.T) {
	graphs := graphtest.Pack(t, graph.Input{Nodes: 1}, graph.Input{Nodes: 1}, graph.Input{Nodes: 2})
	f, err := kernel.New(careless{count: 4}).Normalized(false).Fit(t.Context(), graphs)
	graphtest.Check(t, err)
	matrix, err := f.Matrix(t.Context(), graphs)
	graphtest.Check(t, err)
	if got := matrix.RawRowView(0); !slices.Equal(got, []float64{8, 8, 0}) {
		t.Errorf("got %v", got)
	}
	rows, err := f.Features(t.Context(), graphs, kernel.Columns{Hashed: 1 << 20})
	graphtest.Check(t, err)
	if got := len(slices.Compact(slices.Sorted(slices.Values(rows.Index)))); got != 4 {
		t.Errorf("four features took %d columns", got)
	}
	for _, m := range []careless{{count: -1}, {count: math.NaN()}, {count: 1, vertex: 1}} {
		if _, err := kernel.New(m).Matrix(t.Context(), graphs); run.StatusOf(err) != run.BadInput {
			t.Errorf("%v gave %v", m, err)
		}
	}
}

func counts(t *rapid.T, m feature.Map, g graph.Input) map[uint64]float64 {
	all := map[uint64]float64{}
	sheet := tally.Counting(tally.Unfolded, func(c *color.Counts) error {
		for i, key := range c.Keys {
			if _, repeated := all[key]; repeated {
				t.Fatal("a colour is in two batches")
			}
			all[key] = c.Values[i]
		}
		return nil
	})
	graphtest.Check(t, sheet.Count(t.Context(), m.Counter(), graphtest.Derive(t, g)))
	return all
}

func TestCountsDoNotDependOnNumbering(t *testing.T) {
	for _, name := range feature.Maps.Names() {
		if slices.Contains([]string{"SampledWL", "FiltrationKernel", "HashGraphKernel"}, name) { // these need a fit, or draw by number
			continue
		}
		t.Run(name, func(t *testing.T) {
			m, _ := feature.Maps.New(name)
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
