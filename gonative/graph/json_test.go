package graph_test

import (
	"reflect"
	"strings"
	"testing"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
)

func TestReadJSON(t *testing.T) {
	want, err := graph.Pack(graph.Input{Nodes: 2, Edges: [][2]int{{1, 0}}, NodeLabels: []graph.Label{graph.String(",null"), graph.Tuple(graph.Int(6))}})
	graphtest.Check(t, err)
	got, err := graph.ReadJSON(strings.NewReader(`[{"nodes": 2, "edges": [[1, 0]], "node_labels": [",null", [6]], "weights": null}]`))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	got, err = graph.ReadJSON(strings.NewReader(`[{"nodes": 2, "node_labels": ["C", "C"], "node_parts": {"aromatic": [0, 1]}}]`))
	parts := []graph.LabelPart{{Name: "aromatic", Values: []graph.Label{graph.Int(0), graph.Int(1)}}}
	if err != nil || !reflect.DeepEqual(got.NodeLabels.Parts, parts) {
		t.Errorf("got %+v, %v", got, err)
	}
	for text, cause := range map[string]string{
		`[{"nodes": 1, "node_parts": {"a": [1]}}]`:             "all of which have labels",
		`[{"nodes": 2, "edges": [[1]]}]`:                       "an edge is a pair",
		`[{"nodes": 2, "edges": [[0, 1, 2]]}]`:                 "an edge is a pair",
		`[{"nodes": 2, "edges": [[1, null]]}]`:                 "null at byte 28",
		`[{"nodes": 2, "edges": [[0, 1]], "weights": [null]}]`: "null at byte",
		`[{"nodes": 2, "labels": [1, 2]}]`:                     `unknown field "labels"`,
		`[{"nodes": -1}]`:                                      "negative size",
		`[] []`:                                                "text follows",
		`null`:                                                 "null at byte 0",
	} {
		if _, err := graph.ReadJSON(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gave %v, not %q", text, err, cause)
		}
	}
}
