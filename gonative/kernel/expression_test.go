package kernel_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/kernel"
)

// python/tests/test_expressions.py compares every node with its definition.

func ExampleSum() {
	path := graph.Input{Nodes: 3, Edges: [][2]int{{0, 1}, {1, 2}}, Descriptors: []float64{20}}
	triangle := graph.Input{Nodes: 3, Edges: [][2]int{{0, 1}, {1, 2}, {2, 0}}, Descriptors: []float64{40}}
	graphs, _ := graph.Pack(path, triangle)

	structure := kernel.Tanimoto(kernel.New(&feature.WeisfeilerLeman{Rounds: 1}))
	temperature := kernel.RBF(kernel.Embed(feature.NewDescriptors()), kernel.Median, 2)
	fitted, _ := kernel.Sum(structure, temperature).Fit(context.Background(), graphs)
	matrix, _ := fitted.Matrix(context.Background(), graphs)
	fmt.Printf("%.2f\n", mat.Formatted(matrix))
	// Output:
	// ⎡2.00  0.87⎤
	// ⎣0.87  2.00⎦
}

func TestNothingChangesAFittedKernel(t *testing.T) {
	graphs, m := attributed(t, 40), feature.NewHashGraph()
	k := kernel.New(m)
	index, err := k.Index(t.Context(), graphs.Slice(0, 20))
	graphtest.Check(t, err)
	want, err := index.Matrix(t.Context(), graphs)
	graphtest.Check(t, err)
	before, err := json.Marshal(k)
	graphtest.Check(t, err)

	m.Hashes, m.Base.(*feature.WeisfeilerLeman).Rounds = 1, 0
	for _, other := range []*kernel.Kernel{k, kernel.New(m)} {
		_, err = other.Fit(t.Context(), graphs.Slice(20, 40))
		graphtest.Check(t, err)
	}
	if _, err := k.Fit(t.Context(), graphtest.Pack(t, graph.Input{Nodes: 1})); err == nil {
		t.Fatal("graphs without attributes were fitted")
	}
	got, err := index.Matrix(t.Context(), graphs)
	graphtest.Check(t, err)
	after, err := json.Marshal(k)
	graphtest.Check(t, err)
	if !mat.Equal(got, want) || string(before) != string(after) || m.Nodes.Dim() > 0 {
		t.Error("a fit changed something")
	}
}

var refinements atomic.Int64

type counted struct{ feature.WeisfeilerLeman }

func (m *counted) Counter() feature.Counter {
	count := m.WeisfeilerLeman.Counter()
	return func(ctx context.Context, g *graph.Graph, t *feature.Tally) error {
		refinements.Add(1)
		return count(ctx, g, t)
	}
}

func TestKernelsShareOneRefinement(t *testing.T) {
	graphs := attributed(t, 50)
	wl := func(rounds int) *kernel.Kernel { return kernel.New(&counted{feature.WeisfeilerLeman{Rounds: rounds}}) }
	var (
		all  []*kernel.Fitted
		want []float64
	)
	for _, k := range []*kernel.Kernel{wl(9), wl(1), kernel.Tanimoto(wl(2)), kernel.Sum(wl(3), kernel.Product(wl(1), wl(300)))} {
		f, err := k.Fit(t.Context(), graphs)
		graphtest.Check(t, err)
		alone, err := f.Matrix(t.Context(), graphs)
		graphtest.Check(t, err)
		all, want = append(all, f), append(want, alone.RawMatrix().Data...)
	}
	refinements.Store(0)
	got := make([]float64, len(want))
	graphtest.Check(t, kernel.MatricesInto(t.Context(), graphs, all, got))
	if !slices.Equal(got, want) || refinements.Load() != 50 {
		t.Errorf("the matrices differ, or 50 graphs took %d refinements", refinements.Load())
	}
}

func TestRowsNameAGraphBeyondTheFirstChunk(t *testing.T) {
	inputs := slices.Repeat([]graph.Input{{Nodes: 2, Edges: [][2]int{{0, 1}}}}, 9000)
	inputs[8500] = graphtest.Where(9, func(int, int) bool { return true })
	graphs := graphtest.Pack(t, inputs...)
	index, err := kernel.New(&feature.RandomWalk{Length: 200}).Index(t.Context(), graphs.Slice(0, 2))
	graphtest.Check(t, err)
	err = index.Rows(t.Context(), graphs, func(int, []float64) error { return nil })
	if err == nil || !strings.HasPrefix(err.Error(), "graph 8500:") {
		t.Error(err)
	}
}

func TestBadExpressionsAreErrors(t *testing.T) {
	wl := kernel.New(feature.NewWeisfeilerLeman())
	for want, k := range map[string]*kernel.Kernel{
		"one or more":        kernel.Sum(),
		"nil":                kernel.Product(wl, nil),
		"no method":          kernel.New(&feature.OptimalAssignment{}),
		"2 weights for 1":    kernel.WeightedSum([]float64{1, 2}, wl),
		"not negative":       kernel.WeightedSum([]float64{-1}, wl),
		"cannot be the base": kernel.Tanimoto(kernel.Product(wl, wl)),
		"power":              kernel.RBF(wl, 1, 3),
		"gamma":              kernel.RBF(wl, 0, 2),
		"needs a function":   kernel.Custom(nil),
	} {
		if _, err := k.Fit(t.Context(), attributed(t, 3)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}
