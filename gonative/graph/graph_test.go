package graph_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/graph/simple"
	"pgregory.net/rapid"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
)

func ExampleFromGonum() {
	g := simple.NewUndirectedGraph()
	g.SetEdge(g.NewEdge(simple.Node(10), simple.Node(30)))
	g.SetEdge(g.NewEdge(simple.Node(20), simple.Node(30)))
	graphs, _ := graph.Pack(graph.FromGonum(g, nil))
	fmt.Println(graphs.Size(0))
	// Output: 3 2
}

func TestOppositeArcsAreAnUndirectedEdge(t *testing.T) {
	graphtest.Property(t, func(t *rapid.T) {
		g := graphtest.Draw(t, 6)
		g.Directed = false
		arcs := g
		arcs.Directed = true
		for e, ends := range g.Edges {
			if ends[0] != ends[1] {
				arcs.Edges, arcs.EdgeLabels = append(arcs.Edges, [2]int{ends[1], ends[0]}), append(arcs.EdgeLabels, g.EdgeLabels[e])
			}
		}
		if graphtest.Derive(t, g).Fingerprint() != graphtest.Derive(t, arcs).Fingerprint() {
			t.Fatal("the structures differ")
		}
	})
}

func TestGonumRoundTrip(t *testing.T) {
	graphtest.Property(t, func(t *rapid.T) {
		g := graphtest.Draw(t, 6)
		g.NodeLabels, g.EdgeLabels = nil, nil
		back := graph.FromGonum(graphtest.Pack(t, g).Gonum(0), nil)
		if graphtest.Derive(t, g).Fingerprint() != graphtest.Derive(t, back).Fingerprint() {
			t.Fatalf("got %v", back)
		}
	})
}

func TestPackNamesTheBadGraph(t *testing.T) {
	for _, bad := range []graph.Input{
		{Nodes: -1},
		{Nodes: 1 << 40},
		{Nodes: 2, Edges: [][2]int{{0, 2}}},
		{Nodes: 2, NodeLabels: []graph.Label{graph.Int(1)}},
		{Nodes: 1, NodeAttributes: [][]float64{{math.NaN()}}},
		{Nodes: 2, NodeAttributes: [][]float64{{1}, {1, 2}}},
	} {
		if _, err := graph.Pack(graph.Input{Nodes: 1}, bad); err == nil || !strings.Contains(err.Error(), "graph 1") {
			t.Errorf("%v: %v", bad, err)
		}
	}
}

func TestGraphsWithoutLabelsAmongOthers(t *testing.T) {
	c := graphtest.Pack(t, graph.Input{Nodes: 1}, graph.Input{Nodes: 1, NodeLabels: []graph.Label{graph.Int(0)}})
	if !slices.Equal(c.NodeLabels.Codes, []int32{-1, 0}) || !slices.Equal(c.NodeLabels.Values, []graph.Label{graph.Int(0)}) {
		t.Errorf("got %v", c.NodeLabels)
	}
}

func FuzzLabel(f *testing.F) {
	for _, text := range []string{`1`, `-0`, `"a\"\u00e9"`, `[1, ["x", []]]`, `1.5`, `null`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var first, second graph.Label
		if json.Unmarshal([]byte(text), &first) != nil {
			return
		}
		written, err := json.Marshal(first)
		if err != nil || json.Unmarshal(written, &second) != nil || first != second {
			t.Errorf("%q was read as %q and then as %q", text, first, second)
		}
	})
}
