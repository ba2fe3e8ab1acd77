package gnn

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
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
			g.NodeLabels, g.NodeAttributes = append(g.NodeLabels, graph.Int(random.Int64N(2))), append(g.NodeAttributes, []float64{random.Float64()})
		}
		for i := 0; edgeData && i < len(g.Edges); i++ {
			g.EdgeLabels, g.EdgeAttributes = append(g.EdgeLabels, graph.Int(random.Int64N(2))), append(g.EdgeAttributes, []float64{random.Float64()})
		}
		graphs = append(graphs, g)
	}
	if edgeData {
		return graphtest.Pack(t, graphs...), Targets{Values: graph.Attributes{Dim: 2, Data: []float64{1, 2, 3, 5, 8, 1, 0, 2, 4, 4}}}
	}
	return graphtest.Pack(t, graphs...), Targets{Classes: []int32{0, 1, 2, 1, 0}, ClassWeights: []float64{1, 2, 3}}
}

func trained(t testing.TB, options string, graphs *graph.Collection, targets Targets) *Model {
	t.Helper()
	config := Defaults()
	config.Epochs, config.Width, config.Validation, config.Loss = 1, 19, 0, "squared"
	graphtest.Check(t, json.Unmarshal([]byte(options), &config))
	m, err := Train(t.Context(), graphs, targets, config)
	graphtest.Check(t, err)
	return m
}

// checkSlopes compares each tensor's gradient with a central difference along it and along a random direction.
func checkSlopes(t *testing.T, m *Model, weights, slope []float32, loss func() float64) {
	t.Helper()
	const h = 0.002
	random, noiseFloor := rand.New(rand.NewPCG(5, 6)), 2e-7*max(1, loss())/h
	for _, tensor := range m.Tensors() {
		w, g := weights[tensor.Offset:][:tensor.Rows*tensor.Cols], slope[tensor.Offset:]
		for _, noise := range []float64{0, 1} {
			direction, saved := make([]float64, len(w)), slices.Clone(w)
			for i := range direction {
				direction[i] = float64(g[i]) + noise*random.NormFloat64() + 1e-20
			}
			floats.Scale(1/floats.Norm(direction, 2), direction)
			var want, got float64
			for _, sign := range []float64{1, -1} {
				for i, d := range direction {
					w[i] = saved[i] + float32(sign*h*d)
					got += float64(g[i]) * d / 2
				}
				want += sign * loss() / (2 * h)
			}
			if copy(w, saved); math.Abs(got-want) > 0.01*math.Abs(want)+noiseFloor {
				t.Errorf("%s: the slope is %g, and the difference %g", tensor.Name, got, want)
			}
		}
	}
}

func TestGradients(t *testing.T) {
	for _, options := range []string{
		`{}`,
		`{"orders": [1], "pooling": "sum"}`,
		`{"orders": [1, 2], "pooling": "scaled", "loss": "absolute"}`,
		`{"neighbors": "global", "hierarchy": "subsets", "sets": "all"}`,
		`{"orders": [2, 4], "neighbors": "global", "aggregation": "sum", "n_set_layers": 1, "max_sets": 9}`,
		`{"hierarchy": "none", "sets": "connected"}`,
	} {
		for _, edgeData := range []bool{false, true} {
			t.Run(fmt.Sprint(options, edgeData), func(t *testing.T) {
				graphs, targets := sample(t, edgeData)
				m := trained(t, options, graphs, targets)
				_, slope, err := m.Gradient(t.Context(), graphs, targets)
				graphtest.Check(t, err)
				checkSlopes(t, m, m.Weights, slope, func() float64 {
					loss, _, _ := m.Gradient(t.Context(), graphs, targets)
					return loss
				})
			})
		}
	}
}

// ready returns a pass with one example loaded.
func ready(t *testing.T, m *Model, graphs *graph.Collection, i int) (*pass, *example) {
	src, n, known, err := m.open(t.Context(), graphs)
	graphtest.Check(t, err)
	x, err := m.newEncoder().encode(t.Context(), src.Loader()(i))
	graphtest.Check(t, err)
	x.number(known)
	n.transposeAll()
	p := n.newPass()
	p.gradient = newGradient(n.size)
	return p, x
}

func TestDropoutGradientAndAllocations(t *testing.T) {
	graphs, targets := sample(t, true)
	m := trained(t, `{"neighbors": "global"}`, graphs, targets)
	p, x := ready(t, m, graphs, 4)
	goal := m.objective(targets)
	loss := func() float64 { return p.learn(x, goal, 4, 1, 0.5, 7) }
	loss()
	checkSlopes(t, m, m.Weights, slices.Clone(p.gradient.values), loss)
	if allocations := testing.AllocsPerRun(3, func() { loss() }); allocations > 0 {
		t.Errorf("a pass allocates %v times", allocations)
	}
}

// Theorem 4.2.1 and Proposition 4.4.1.
func TestEqualColorsGetEqualFeatures(t *testing.T) {
	input := graphtest.Where(13, func(u, v int) bool { // a path, a triangle and a square
		return v-u == 1 && v != 6 && v != 9 || u == 6 && v == 8 || u == 9 && v == 12
	})
	graphs, g := graphtest.Pack(t, input), graphtest.Derive(t, input)
	for _, neighbors := range []string{"local", "global"} {
		m := trained(t, fmt.Sprintf(`{"hierarchy": "none", "sets": "all", "neighbors": %q}`, neighbors), graphs, Targets{Classes: []int32{1}})
		p, x := ready(t, m, graphs, 0)
		p.embed(x)
		for order, states := range p.states {
			sets := refine.Sets{K: order + 1, LocalOnly: order == 0 || neighbors == "local"}
			graphtest.Check(t, sets.Start(t.Context(), g))
			for layer, state := range states {
				graphtest.Check(t, sets.Step(t.Context()))
				for s, c := range sets.Colors {
					first := state.y.Row(slices.Index(sets.Colors, c))
					if !slices.EqualFunc(first, state.y.Row(s), func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
						t.Fatalf("%s: set %d of order %d differs from its like in layer %d", neighbors, s, order+1, layer)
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
	for options, n := range map[string]int{`{"orders": [1]}`: sharedRows + 9, `{"neighbors": "global"}`: 93} {
		for _, edgeData := range []bool{false, true} {
			g := graphtest.Where(n, func(u, v int) bool { return (u-v)*(u-v) == 1 || u*v%(n+4) == 1 })
			for i := 0; edgeData && i < len(g.Edges); i++ {
				g.EdgeLabels = append(g.EdgeLabels, graph.Int(int64(i%3)))
			}
			graphs, targets := graphtest.Pack(t, g, graph.Input{Nodes: 1}), Targets{Classes: []int32{0, 1}}
			m := trained(t, options, graphs, targets)
			var gradients [2][]float32
			for idle := range gradients {
				p, x := ready(t, m, graphs, 0)
				p.idle.Store(int32(idle))
				p.learn(x, m.objective(targets), 0, 1, 0, 0)
				gradients[idle] = p.gradient.values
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
		m := Model{Types: valid.Types, Weights: valid.Weights}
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
