package kernel_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"lemango/gonative/color"
	"lemango/gonative/dataset"
	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/kernel"
	"lemango/gonative/run"
)

func ExampleKernel_Matrix() {
	path := graph.Input{Nodes: 3, Edges: [][2]int{{0, 1}, {1, 2}}}
	triangle := graph.Input{Nodes: 3, Edges: [][2]int{{0, 1}, {1, 2}, {2, 0}}}
	graphs, _ := graph.Pack(path, triangle)

	k := kernel.New(&feature.WeisfeilerLeman{Rounds: 1}).Normalized(false)
	matrix, _ := k.Matrix(context.Background(), graphs)
	fmt.Println(mat.Formatted(matrix))
	// Output:
	// ⎡14  12⎤
	// ⎣12  18⎦
}

func ExampleParse() {
	ctx, graphs := context.Background(), dataset.Synthie(0).Graphs
	k, _ := kernel.Parse(`{"name": "HashGraphKernel", "n_hashes": 5, "base": {"name": "VertexHistogram"}}`)
	index, _ := k.Index(ctx, graphs)
	defer index.Close()
	matrix, _ := index.Matrix(ctx, dataset.Synthie(1).Graphs)
	fmt.Println(matrix.Dims())
	// Output: 400 400
}

// attributed returns graphs on which every kernel is defined.
func attributed(t graphtest.Failer, count int) *graph.Collection {
	random, graphs := rand.New(rand.NewPCG(1, 2)), make([]graph.Input, count)
	for i := range graphs {
		g := graphtest.Where(i%12, func(int, int) bool { return random.IntN(3) == 0 })
		for range g.Nodes {
			g.NodeLabels = append(g.NodeLabels, []graph.Label{graph.Int(0), graph.String("é"), graph.Tuple(graph.Int(1), graph.Int(2))}[random.IntN(3)])
			g.NodeAttributes = append(g.NodeAttributes, []float64{random.Float64(), random.Float64()})
		}
		for range g.Edges {
			g.EdgeLabels = append(g.EdgeLabels, graph.Int(random.Int64N(2)))
		}
		g.Descriptors = []float64{float64(i % 5), float64(g.Nodes)}
		graphs[i] = g
	}
	return graphtest.Pack(t, graphs...)
}

func matrixOf(ctx context.Context, t *testing.T, description string, graphs *graph.Collection) (*kernel.Fitted, *mat.Dense) {
	t.Helper()
	k, err := kernel.Parse(description)
	graphtest.Check(t, err)
	f, err := k.Fit(ctx, graphs)
	graphtest.Check(t, err)
	matrix, err := f.Matrix(ctx, graphs)
	graphtest.Check(t, err)
	return f, matrix
}

// descriptions lists every kernel that has one, and some expressions.
func descriptions() []string {
	return append(slices.DeleteFunc(kernel.Names(), func(name string) bool { return name == "CustomKernel" }),
		`{"name": "RandomWalk", "decay": 0.01}`,
		`{"name": "Sum", "normalize": true, "weights": [1, 2, 3], "kernels": [{"name": "Tanimoto"}, {"name": "WeisfeilerLeman", "n_iter": 1},
			{"name": "Product", "kernels": [{"name": "GraphHopper"}, {"name": "RBF", "power": 1, "base": {"name": "Descriptors"}}]}]}`)
}

func TestEveryKernel(t *testing.T) {
	graphs := attributed(t, 70)
	for _, name := range descriptions() {
		t.Run(name, func(t *testing.T) {
			k, want := matrixOf(run.WithWorkers(t.Context(), 1), t, name, graphs)
			fitted, err := json.Marshal(k)
			graphtest.Check(t, err)
			var again kernel.Fitted
			graphtest.Check(t, json.Unmarshal(fitted, &again))
			got, err := again.Matrix(run.WithWorkers(t.Context(), 5), graphs)
			graphtest.Check(t, err)
			if !mat.Equal(got, want) {
				t.Errorf("%s gives another matrix on five threads", fitted)
			}
			index, err := k.Index(t.Context(), graphs)
			graphtest.Check(t, err)
			graphtest.Check(t, run.For(run.WithWorkers(t.Context(), 3), 3, func(int) error {
				got, err := index.Matrix(t.Context(), graphs)
				if err == nil && !mat.EqualApprox(got, want, 1e-12) {
					err = errors.New("the index gives another matrix")
				}
				return err
			}))
			cancelled, cancel := context.WithCancel(t.Context())
			cancel()
			if _, err := k.Matrix(cancelled, graphs); !errors.Is(err, context.Canceled) {
				t.Errorf("cancelling gave %v", err)
			}
		})
	}
}

func TestPassesGiveTheSameMatrix(t *testing.T) {
	graphs := attributed(t, 300)
	for _, variant := range []string{"local", "global"} {
		description := fmt.Sprintf(`{"name": "HigherOrderWL", "k": 3, "variant": %q}`, variant)
		_, want := matrixOf(t.Context(), t, description, graphs)
		if _, got := matrixOf(run.WithMemory(t.Context(), 1e6), t, description, graphs); !mat.Equal(got, want) {
			t.Errorf("%s differs with a megabyte of memory", variant)
		}
	}
}

// Saved feature maps name their columns by these colours, so they may never change.
func TestColorsArePinned(t *testing.T) {
	graphs := attributed(t, 12)
	graphs.Directed[7], graphs.To[9] = true, graphs.From[9]
	for description, want := range map[string]uint64{
		"WeisfeilerLeman": 0xb97cc5768c0e5d73,
		"HigherOrderWL":   0x2f8423ce690d397d,
		`{"name": "HigherOrderWL", "k": 3, "variant": "local+"}`:                  0xa957f82a7db3c0a9,
		`{"name": "HigherOrderWL", "variant": "delta"}`:                           0x3e82119172b95aa9,
		`{"name": "HigherOrderWL", "variant": "global", "node_labels": "degree"}`: 0x6bf2e16e846af5ae,
		`{"name": "HashGraphKernel", "hashing": "binning", "independent": true}`:  0xa1964a0705a811da,
		`{"name": "Graphlet", "size": 4}`:                                         0x8bee41a542029acd,
		`{"name": "SampledWL", "count_explored": false}`:                          0x3d6cb5dd88d9da46,
		"SetWL":         0x2d2315617d473121,
		"EdgeHistogram": 0x481c0ff1de8d2afc,
		"ShortestPath":  0x9aacfa48e39be119,
		"Graphlet":      0xc2cfe8b937a28b10,
		"KDisc":         0xeea93fde987c32d3,
		`{"name": "RandomWalk", "mark_one_way": true}`: 0x6582f256209a0cac,
		"Propagation":       0x715c0ed3ab3e66c,
		"NSPDK":             0xa809c73f680f14a7,
		"OddSth":            0xcc6bcfcb5c7727cf,
		"CoreFramework":     0x3090976281883a09,
		"OptimalAssignment": 0xd057a6e0ff6c82e5,
		"HashGraphKernel":   0xee8097b96b8857fa,
	} {
		k, err := kernel.Parse(description)
		graphtest.Check(t, err)
		vocabulary, err := k.Vocabulary(t.Context(), graphs)
		graphtest.Check(t, err)
		if got := color.Sum(vocabulary); got != want {
			t.Errorf("%s: got %#x", description, got)
		}
		for column, key := range vocabulary {
			if columns := (kernel.Columns{Vocabulary: vocabulary}); columns.Find(key) != column || columns.Find(key+1) != -1 {
				t.Fatalf("%s: column %d is not found", description, column)
			}
		}
	}
}

// A description is what a saved kernel holds, so none may make the library panic.
func FuzzDescription(f *testing.F) {
	graphs := attributed(f, 6)
	for _, description := range descriptions() {
		k, err := kernel.Parse(description)
		graphtest.Check(f, err)
		learnt, err := k.Fit(f.Context(), graphs)
		graphtest.Check(f, err)
		fitted, err := json.Marshal(learnt)
		graphtest.Check(f, err)
		f.Add(string(fitted))
	}
	f.Fuzz(func(t *testing.T, description string) {
		var k kernel.Fitted
		if json.Unmarshal([]byte(description), &k) != nil {
			return
		}
		ctx, cancel := context.WithTimeout(run.WithMemory(t.Context(), 1e8), 200*time.Millisecond)
		defer cancel()
		matrix, err := k.Matrix(ctx, graphs)
		if run.StatusOf(err) == run.Internal || err == nil && slices.ContainsFunc(matrix.RawMatrix().Data, func(x float64) bool { return x-x != 0 }) {
			t.Errorf("%s: %v", description, err)
		}
	})
}
