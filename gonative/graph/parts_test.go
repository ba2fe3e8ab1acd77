package graph_test

import (
	"testing"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
)

func TestPartsKeepEachItemsValues(t *testing.T) {
	given := [][]int64{{6, 6, 7, 6}, {0, 1, 0, 0}, {5, 5, 5, 4}}
	labels := graph.Encode(given[0], graph.Int)
	for p, name := range []string{"ring", "charge"} {
		var values []graph.Label
		for _, value := range given[p+1] {
			values = append(values, graph.Int(value))
		}
		var err error
		labels, err = labels.WithPart(name, values)
		graphtest.Check(t, err)
	}
	for i, code := range labels.Codes {
		for p, values := range [][]graph.Label{labels.Values, labels.Parts[0].Values, labels.Parts[1].Values} {
			if values[code] != graph.Int(given[p][i]) {
				t.Errorf("item %d has %v, not %d", i, values[code], given[p][i])
			}
		}
	}
	if _, err := labels.WithPart("short", nil); err == nil {
		t.Error("a part without values was taken")
	}
}
