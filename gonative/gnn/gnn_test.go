package gnn

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/internal/tape"
	"lemango/gonative/refine"
	"lemango/gonative/run"
)

func ExampleTrain() {
	triangles := graph.Input{Nodes: 6, Edges: [][2]int{{0, 1}, {1, 2}, {2, 0}, {3, 4}, {4, 5}, {5, 3}}}
	hexagon := graph.Input{Nodes: 6, Edges: [][2]int{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 0}}}
	graphs, _ := graph.Pack(triangles, hexagon)

	model, _ := Train(context.Background(), graphs, Targets{Classes: []int32{0, 1}}, Defaults())
	probabilities, _ := model.Predict(context.Background(), graphs)
	fmt.Printf("%.0f\n", probabilities.Data)
	// Output: [1 0 0 1]
}

// sample returns graphs, among them an empty one and one whose sets fill over a block, with or without data on their edges.
func sample(t graphtest.Failer, edgeData bool) (*graph.Collection, Targets) {
	random := rand.New(rand.NewPCG(3, 4))
	var graphs []graph.Input
	for _, n := range []int{0, 2, 5, 6, 13} {
		g := graphtest.Where(n, func(int, int) bool { return random.IntN(n) < 3 })
		for range n {
			g.NodeLabels, g.NodeAttributes = append(g.NodeLabels, graph.Int(random.Int64N(2))), append(g.NodeAttributes, []float64{random.Float64(), random.Float64(), random.Float64()})
		}
		for i := 0; edgeData && i < len(g.Edges); i++ {
			g.EdgeLabels, g.EdgeAttributes = append(g.EdgeLabels, graph.Int(random.Int64N(2))), append(g.EdgeAttributes, []float64{random.Float64()})
		}
		graphs = append(graphs, g)
	}
	packed, weights := graphtest.Pack(t, graphs...), []float64{1, 2, 0.5, 1, 3}
	if !edgeData {
		return packed, Targets{Classes: []int32{0, 1, 2, 1, 0}, ClassWeights: []float64{1, 2, 3}, Weights: weights}
	}
	packed.Descriptors = graph.Attributes{Dim: 1, Data: []float64{3, 1, 4, 1, 5}}
	return packed, Targets{Values: graph.Attributes{Dim: 2, Data: []float64{1, 2, 3, 5, 8, math.NaN(), 0, 2, 4, 4}}, Weights: weights}
}

// variants returns options that cover every architecture, and every part of the k-GNN.
func variants() []string {
	options := []string{
		`{}`,
		`{"orders": [1], "pooling": "sum"}`,
		`{"orders": [1, 2], "pooling": "scaled", "loss": "absolute", "n_coordinates": 2}`,
		`{"neighbors": "global", "hierarchy": "subsets", "sets": "all"}`,
		`{"orders": [2, 4], "neighbors": "global", "aggregation": "sum", "n_set_layers": 1, "max_sets": 9, "n_coordinates": 3}`,
		`{"hierarchy": "none", "sets": "connected"}`,
	}
	for _, name := range slices.Sorted(maps.Keys(architectures))[1:] {
		options = append(options, fmt.Sprintf(`{"architecture": %q, "orders": [1]}`, name))
	}
	return options
}

// eachVariant runs a test on a trained model of each, as a classifier and as a regressor on graphs with edge data.
func eachVariant(t *testing.T, test func(t *testing.T, m *Model, graphs *graph.Collection, targets Targets)) {
	for _, options := range variants() {
		for _, edgeData := range []bool{false, true} {
			t.Run(fmt.Sprint(options, edgeData), func(t *testing.T) {
				graphs, targets := sample(t, edgeData)
				test(t, trained(t, options, graphs, targets), graphs, targets)
			})
		}
	}
}

func trained(t testing.TB, options string, graphs *graph.Collection, targets Targets) *Model {
	t.Helper()
	config := Defaults()
	config.Epochs, config.Width, config.Validation, config.Loss = 1, 19, 0, "squared"
	graphtest.Check(t, json.Unmarshal([]byte(options), &config))
	m, err := Train(t.Context(), graphs, targets, config)
	graphtest.Check(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range m.Weights { // biases of 0 would sit on the kink of ReLU
		m.Weights[i] += 0.04 * (random.Float32() - 0.5)
	}
	return m
}

// checkSlopes compares each tensor's gradient with a central difference along it and along a random
// direction. A step may cross a kink of ReLU, or change an order, so it tries several sizes.
func checkSlopes(t *testing.T, m *Model, slope []float32, loss func() float64) {
	t.Helper()
	random, noise := rand.New(rand.NewPCG(5, 6)), 2e-7*max(1, loss())
	for _, tensor := range m.Tensors() {
		w, g := m.Weights[tensor.Offset:tensor.End()], slope[tensor.Offset:]
		for _, randomness := range []float64{0, 1} {
			direction, saved := make([]float64, len(w)), slices.Clone(w)
			for i := range direction {
				direction[i] = float64(g[i]) + randomness*random.NormFloat64() + 1e-20
			}
			floats.Scale(1/floats.Norm(direction, 2), direction)
			var want, got float64
			agrees := func(h float64) bool {
				want, got = 0, 0
				for _, sign := range []float64{1, -1} {
					for i, d := range direction {
						w[i] = saved[i] + float32(sign*h*d)
						got += float64(g[i]) * d / 2
					}
					want += sign * loss() / (2 * h)
				}
				copy(w, saved)
				return math.Abs(got-want) <= 0.01*math.Abs(want)+noise/h
			}
			if !slices.ContainsFunc([]float64{2e-3, 4e-4, 8e-5}, agrees) {
				t.Errorf("%s: the slope is %g, and the difference %g", tensor.Name, got, want)
			}
		}
	}
}

func checkGradient(t *testing.T, m *Model, graphs *graph.Collection, targets Targets) {
	_, slope, err := m.Gradient(t.Context(), graphs, targets)
	graphtest.Check(t, err)
	checkSlopes(t, m, slope, func() float64 {
		loss, _, _ := m.Gradient(t.Context(), graphs, targets)
		return loss
	})
}

func TestGradients(t *testing.T) { eachVariant(t, checkGradient) }

func TestGradientOfSeveralTasks(t *testing.T) {
	graphs, _ := sample(t, false)
	targets := Targets{Tasks: 2, Classes: []int32{0, 1, -1, 1, -1, -1, 1, 0, 0, -1}, ClassWeights: []float64{1, 2, 3, 1}}
	checkGradient(t, trained(t, `{"orders": [1]}`, graphs, targets), graphs, targets)
}

// ready returns a pass and the examples.
func ready(t *testing.T, m *Model, graphs *graph.Collection, targets Targets) (*pass, []*example) {
	src, n, err := m.open(t.Context(), graphs)
	graphtest.Check(t, err)
	examples, err := m.examples(t.Context(), src, targets)
	graphtest.Check(t, err)
	for _, x := range examples {
		x.number(m.tables())
	}
	n.transpose(n.tensors...)
	p := n.newPass()
	p.Gradient = tape.NewGradient(n.size)
	return p, examples
}

func TestDropoutGradientAndAllocations(t *testing.T) {
	eachVariant(t, func(t *testing.T, m *Model, graphs *graph.Collection, targets Targets) {
		p, examples := ready(t, m, graphs, targets)
		loss := func() float64 { return p.learn(examples[4], 1, dropout{0.5, 7}) }
		loss()
		checkSlopes(t, m, slices.Clone(p.Gradient.Values), loss)
		if allocations := testing.AllocsPerRun(3, func() { loss() }); allocations > 0 {
			t.Errorf("a pass allocates %v times", allocations)
		}
	})
}

func TestSharesAddUp(t *testing.T) {
	eachVariant(t, func(t *testing.T, m *Model, graphs *graph.Collection, _ Targets) {
		shares, err := m.Explain(t.Context(), graphs)
		graphtest.Check(t, err)
		base, err := m.Base(t.Context())
		graphtest.Check(t, err)
		scores, err := m.scores(t.Context(), graphs)
		graphtest.Check(t, err)
		for i := 1; i < graphs.Len(); i++ {
			sum := slices.Clone(base)
			for v := graphs.NodeStart[i]; v < graphs.NodeStart[i+1]; v++ {
				floats.Add(sum, shares.Row(int(v)))
			}
			if !floats.EqualApprox(sum, scores.Row(i), 1e-5) {
				t.Errorf("graph %d: the shares give %v, not %v", i, sum, scores.Row(i))
			}
		}
	})
}

// What Explain spreads evenly must be small, or the shares would add up without meaning anything.
func TestIntegratedGradientsNearlyAddUp(t *testing.T) {
	graphs, targets := sample(t, false)
	for _, options := range variants() {
		m := trained(t, options, graphs, targets)
		p, examples := ready(t, m, graphs, targets)
		e := m.newEncoder()
		e.keepMembers = true
		src, err := m.admit(t.Context(), graphs, false)
		graphtest.Check(t, err)
		x, err := e.encode(t.Context(), src, 4, src.Loader()(4))
		graphtest.Check(t, err)
		x.number(m.tables())
		want := float64(p.outputs(x)[1])
		want -= float64(p.outputs(examples[0])[1])
		shares, held := graph.Attributes{Dim: 3, Data: make([]float64, 13*3)}, p.hold(x)
		for step := range pathSteps {
			p.addShares(x, held, (float32(step)+0.5)/pathSteps, 1, shares)
		}
		if got := floats.Sum(shares.Data); math.Abs(got-want) > 0.03*max(0.3, math.Abs(want)) {
			t.Errorf("%s: the integral is %g, not %g", options, got, want)
		}
	}
}

// Theorem 4.2.1 and Proposition 4.4.1.
func TestEqualColorsGetEqualFeatures(t *testing.T) {
	input := graphtest.Where(13, func(u, v int) bool { // a path, a triangle and a square
		return v-u == 1 && v != 6 && v != 9 || u == 6 && v == 8 || u == 9 && v == 12
	})
	graphs, g := graphtest.Pack(t, input), graphtest.Derive(t, input)
	targets := Targets{Classes: []int32{1}}
	for _, neighbors := range []string{"local", "global"} {
		for layers := 1; layers <= 3; layers++ {
			const options = `{"hierarchy": "none", "sets": "all", "neighbors": %q, "n_layers": %d, "n_set_layers": %[2]d}`
			p, examples := ready(t, trained(t, fmt.Sprintf(options, neighbors, layers), graphs, targets), graphs, targets)
			for order, f := range p.start(examples[0]) {
				sets := refine.Sets{K: order + 1, LocalOnly: order == 0 || neighbors == "local"}
				graphtest.Check(t, sets.Start(t.Context(), g))
				for range layers {
					graphtest.Check(t, sets.Step(t.Context()))
				}
				for s, c := range sets.Colors {
					first := f.Row(slices.Index(sets.Colors, c))
					if !slices.EqualFunc(first, f.Row(s), func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
						t.Fatalf("%s: set %d of order %d differs from its like after %d layers", neighbors, s, order+1, layers)
					}
				}
			}
		}
	}
}

func TestThreadsDoNotChangeTheWeights(t *testing.T) {
	graphs, targets := sample(t, true)
	config := Defaults()
	config.Epochs = 3
	var weights [2][]float32
	for i, workers := range []int{1, 5} {
		m, err := Train(run.WithWorkers(t.Context(), workers), graphs, targets, config)
		graphtest.Check(t, err)
		weights[i] = m.Weights
	}
	if !slices.Equal(weights[0], weights[1]) {
		t.Error("the weights differ")
	}
}

func TestAnIdleThreadDoesNotChangeTheGradient(t *testing.T) {
	for options, n := range map[string]int{`{"orders": [1]}`: tape.SharedRows + 9, `{"architecture": "mpnn", "orders": [1]}`: tape.SharedRows + 9, `{"neighbors": "global"}`: 93} {
		for _, edgeData := range []bool{false, true} {
			g := graphtest.Where(n, func(u, v int) bool { return (u-v)*(u-v) == 1 || u*v%(n+4) == 1 })
			for i := 0; edgeData && i < len(g.Edges); i++ {
				g.EdgeLabels = append(g.EdgeLabels, graph.Int(int64(i%3)))
			}
			graphs, targets := graphtest.Pack(t, g, graph.Input{Nodes: 1}), Targets{Classes: []int32{0, 1}}
			m := trained(t, options, graphs, targets)
			var gradients [2][]float32
			for idle := range gradients {
				p, examples := ready(t, m, graphs, targets)
				p.idle.Store(int32(idle))
				p.learn(examples[0], 1, dropout{})
				gradients[idle] = p.Gradient.Values
			}
			if slices.Max(gradients[0]) == 0 || !slices.Equal(gradients[0], gradients[1]) {
				t.Errorf("%s, edge data %v: the gradients differ, or are zero", options, edgeData)
			}
		}
	}
}

// A description is what a saved network holds beside its arrays, so none may make the library panic.
func FuzzModel(f *testing.F) {
	graphs, targets := sample(f, true)
	valid := trained(f, `{"width": 2}`, graphs, targets)
	text, err := json.Marshal(valid)
	graphtest.Check(f, err)
	f.Add(text)
	f.Fuzz(func(t *testing.T, text []byte) {
		var m Model
		if json.Unmarshal(text, &m) != nil {
			return
		}
		ctx, cancel := context.WithTimeout(run.WithMemory(t.Context(), 1e8), time.Second)
		defer cancel()
		if _, err := m.Predict(ctx, graphs); run.StatusOf(err) == run.Internal {
			t.Error(err)
		}
	})
}

func BenchmarkTrain(b *testing.B) {
	for _, name := range []string{"NCI1", "PROTEINS", "IMDB-BINARY"} {
		b.Run("data="+name, func(b *testing.B) {
			data, config := graphtest.TU(b, name), Defaults()
			config.Epochs = 2
			b.ReportAllocs()
			for b.Loop() {
				_, err := Train(run.WithWorkers(b.Context(), 1), data.Graphs, Targets{Values: data.Targets}, config)
				graphtest.Check(b, err)
			}
		})
	}
}
