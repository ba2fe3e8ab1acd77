package document

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"lemango/gonative/graph"
)

type inner struct {
	Rounds []int `json:"rounds"`
	Colors []uint64
}

type sample struct {
	inner
	Weights []float32            `json:"weights"`
	Again   []float32            `json:"again"`
	Splits  [][]int32            `json:"splits"`
	ByName  map[string][]float64 `json:"by_name"`
	Matrix  graph.Attributes     `json:"matrix"`
	Graphs  *graph.Collection    `json:"graphs"`
	Next    *sample              `json:"next"`
	Note    string               `json:"note,omitempty"`
}

func TestRoundTripSharesMemory(t *testing.T) {
	graphs, err := graph.Pack(graph.Input{Nodes: 2, Edges: [][2]int{{0, 1}}, NodeLabels: []graph.Label{graph.Int(6), graph.String("N")}, Weights: []float64{2}})
	if err != nil {
		t.Fatal(err)
	}
	graphs.Descriptors = graph.Attributes{Dim: 2, Data: []float64{1, 2}}
	graphs.NodeLabels.Parts = []graph.LabelPart{{Name: "ring", Values: []graph.Label{graph.Int(0), graph.Int(1)}}}
	graphs.EdgeLabels = graph.Labels{}
	weights := []float32{1, 2, 3}
	want := sample{
		inner{[]int{1, 2}, []uint64{1 << 63}}, weights, weights, [][]int32{{1}, nil, {2, 3}},
		map[string][]float64{"a": {0.5}}, graph.Attributes{Dim: 1, Data: []float64{7}}, graphs, nil, "",
	}
	text, arrays, err := Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got sample
	if err := Unmarshal(text, arrays, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%s\ngave %+v, %v", text, got, err)
	}
	if &got.Weights[0] != &weights[0] || !strings.Contains(string(text), `"weights":{"$array":1},"again":{"$array":1}`) {
		t.Errorf("the weights were copied, or entered twice: %s", text)
	}
}

func TestListsAreReadToo(t *testing.T) {
	weights := []float32{1, 2}
	_, arrays, _ := Marshal(weights)
	var got sample
	err := Unmarshal([]byte(`{"weights": {"$array": 0}, "weights": [5], "next": {"splits": [[4]], "next": null}}`), arrays, &got)
	if err != nil || !slices.Equal(got.Weights, []float32{5}) || weights[0] != 1 || got.Next.Splits[0][0] != 4 || got.Next.Next != nil {
		t.Errorf("got %+v and %v, and the table holds %v", got, err, weights)
	}
}

func TestPiecesAreThoseOfEncodingJSON(t *testing.T) {
	for _, text := range []string{`[]`, `[ ]`, `[1]`, `[ "a,\"]", "\\" ,{"b:":[1,{}]},[[],"}"]	, null ]`} {
		var want []json.RawMessage
		if err := json.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		got := slices.Collect(pieces([]byte(text)))
		if !slices.EqualFunc(got, want, func(a []byte, b json.RawMessage) bool { return string(a) == string(b) }) {
			t.Errorf("%s has the pieces %q", text, got)
		}
	}
}

func TestNoTextLeavesTheTable(t *testing.T) {
	_, arrays, _ := Marshal([]float64{1})
	for text, want := range map[string]string{
		`{"weights": {"$array": 1}}`:                                 "names no array",
		`{"weights": {"$array": -1}}`:                                "names no array",
		`{"weights": {"$array": 0}}`:                                 "holds float64, not float32",
		`{"weights": {"$array": "float32", "address": 8, "len": 1}}`: "names no array",
		`{"weights": {"$ARRAY": "float32", "address": 8, "len": 1}}`: "weights must be a list, not object",
		`{"rounds": [1.5]}`:                                          "rounds must be an integer",
		`{"splits": 3}`:                                              "splits must be a list, not 3",
		`{"heights": []}`:                                            `there is no parameter "heights"`,
		`{} {}`:                                                      "after top-level value",
		`{"splits": [[1]`:                                            "unexpected end",
		strings.Repeat(`{"next":`, 200) + "{}" + strings.Repeat("}", 200): "too deeply",
	} {
		if err := Unmarshal([]byte(text), arrays, &sample{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s gave %v, not %q", text, err, want)
		}
	}
}
