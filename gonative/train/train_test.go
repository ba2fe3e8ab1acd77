package train_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lemango/gonative/dataset"
	"lemango/gonative/fold"
	"lemango/gonative/gnn"
	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/kernel"
	"lemango/gonative/model"
	"lemango/gonative/train"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleSVC() {
	ctx := context.Background()
	graphs := must(graph.Pack(
		graph.Input{Nodes: 3, Edges: [][2]int{{0, 1}, {1, 2}}},
		graph.Input{Nodes: 3, Edges: [][2]int{{0, 1}, {1, 2}, {2, 0}}},
	))
	trained := must(train.SVC(ctx, graphs, []string{"path", "cycle"}, train.SVCOptions{Cs: []float64{10}}))

	folder := must(os.MkdirTemp("", "example"))
	defer func() { _ = os.RemoveAll(folder) }()
	must(0, trained.Save(ctx, filepath.Join(folder, "model.lemango")))
	m := must(model.Load(ctx, filepath.Join(folder, "model.lemango")))

	square := must(graph.Pack(graph.Input{Nodes: 4, Edges: [][2]int{{0, 1}, {1, 2}, {2, 3}, {3, 0}}}))
	fmt.Println(m.Kind, m.Classes(0), must(m.Predict(ctx, square)))
	// Output: KernelSVC [cycle path] [cycle]
}

// sample returns graphs with attributes, and classes that are numbered neither from 0 nor in a row.
func sample() (*graph.Collection, []int) {
	data := dataset.Synthie(1)
	var rows, classes []int
	for i := 0; i < data.Graphs.Len(); i += 10 {
		rows, classes = append(rows, i), append(classes, []int{-1, 1, 7, 5000}[int(data.Targets.Data[i])%4])
	}
	return data.Graphs.Take(rows), classes
}

func TestCrossValidationEqualsTrainingOnEachFold(t *testing.T) {
	graphs, classes := sample()
	distinct := slices.Compact(slices.Sorted(slices.Values(classes)))
	var numbers []int32
	for _, class := range classes {
		numbers = append(numbers, int32(slices.Index(distinct, class)))
	}
	for _, description := range []string{"WeisfeilerLeman", `{"name": "HashGraphKernel", "n_hashes": 2, "base": {"name": "VertexHistogram"}}`} {
		options := train.SVCOptions{Kernel: must(kernel.Parse(description)), Seed: 3}
		got := must(train.CrossValidate(t.Context(), graphs, classes, 4, options))
		for f := range int32(4) {
			var rows [2][]int
			var known [2][]int
			for i, dealt := range must(fold.Deal(numbers, nil, 4, 3)) {
				side := map[bool]int{true: 1}[dealt == f]
				rows[side], known[side] = append(rows[side], i), append(known[side], classes[i])
			}
			m, right := must(train.SVC(t.Context(), graphs.Take(rows[0]), known[0], options)), 0
			for i, class := range must(m.Predict(t.Context(), graphs.Take(rows[1]))) {
				if class == known[1][i] {
					right++
				}
			}
			if want := float64(right) / float64(len(rows[1])); got[f] != want {
				t.Errorf("%s has %v on fold %d, not %v", description, got[f], f, want)
			}
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	ctx, failure := t.Context(), func(_ any, err error) error { return err }
	graphs, classes := sample()
	described := func(text string) error {
		return failure(train.Classifier(ctx, graphs, classes, must(train.Parse(text))))
	}
	for want, err := range map[string]error{
		"3 classes for 40 graphs":   failure(train.SVC(ctx, graphs, classes[:3], train.SVCOptions{})),
		"at least two classes":      failure(train.SVC(ctx, graphs, make([]string, 40), train.SVCOptions{})),
		"between 2 and 40 folds":    failure(train.CrossValidate(ctx, graphs, classes, 41, train.SVCOptions{})),
		"a row of finite targets":   failure(train.Ridge(ctx, graphs, graph.Attributes{}, train.RidgeOptions{})),
		`no parameter "param_grid"`: described(`{"name": "KernelSVC", "param_grid": {}}`),
		"cv must be at least 2":     described(`{"name": "KernelSVC", "cv": 1}`),
		"is not trained here":       described("KernelRidge"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, not %q", err, want)
		}
	}
}

func TestACustomKernelTrainsButIsNotSaved(t *testing.T) {
	graphs, classes := sample()
	custom := kernel.Custom(func(_ context.Context, rows, columns *graph.Collection) ([]float64, error) {
		return slices.Repeat([]float64{1}, rows.Len()*columns.Len()), nil
	})
	m := must(train.SVC(t.Context(), graphs, classes, train.SVCOptions{Kernel: custom}))
	must(m.Predict(t.Context(), graphs))
	if err := m.Save(t.Context(), filepath.Join(t.TempDir(), "m")); err == nil || !strings.Contains(err.Error(), "custom kernel") {
		t.Errorf("saving gave %v", err)
	}
}

func TestJSONKeepsANetworkWholeAndRefusesAnObject(t *testing.T) {
	graphs, classes := sample()
	config := gnn.Defaults()
	config.Orders, config.Epochs, config.Width = []int{1}, 1, 4
	m := must(train.NetworkClassifier(t.Context(), graphs, classes, config))
	network, again := &m.Fitted.(*model.NetworkClassifier).Model, &gnn.Model{}
	graphtest.Check(t, json.Unmarshal(must(json.Marshal(network)), again))
	if !slices.Equal(must(network.Predict(t.Context(), graphs)).Data, must(again.Predict(t.Context(), graphs)).Data) {
		t.Error("the network predicts otherwise after JSON")
	}
	if _, err := json.Marshal(m); err == nil {
		t.Error("an object was written as JSON")
	}
}
