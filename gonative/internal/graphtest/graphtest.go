// Package graphtest supplies graphs to tests.
package graphtest

import (
	"cmp"
	"context"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"pgregory.net/rapid"

	"lemango/gonative/dataset"
	"lemango/gonative/graph"
)

// Failer is a test, a benchmark or a property.
type Failer interface {
	Helper()
	Fatal(args ...any)
}

// Check stops the test on an error.
func Check(t Failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Property checks a property on the same random cases in every run, unless -rapid.seed asks for others.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		Check(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, property)
}

// TU loads a real dataset. Without the data it skips, except in CI.
func TU(t testing.TB, name string) *dataset.Dataset {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	root := cmp.Or(os.Getenv("LEMANGO_TEST_DATA"), filepath.Join(here, "../../../../../shared"))
	d, err := dataset.LoadTU(t.Context(), filepath.Join(root, "data", "tu", name+".zip"), false)
	if os.IsNotExist(err) && os.Getenv("CI") == "" {
		t.Skip("no data; set LEMANGO_TEST_DATA")
	}
	Check(t, err)
	return d
}

// Pack packs graphs that are known to be valid.
func Pack(t Failer, graphs ...graph.Input) *graph.Collection {
	t.Helper()
	c, err := graph.Pack(graphs...)
	Check(t, err)
	return c
}

// Derive returns the structure that algorithms see.
func Derive(t Failer, g graph.Input) *graph.Graph {
	t.Helper()
	src, err := graph.NewSource(context.Background(), Pack(t, g), graph.Labeling{})
	Check(t, err)
	return src.Loader()(0)
}

// Draw draws a labelled graph of at most n vertices, which may be directed and
// have self-loops and parallel edges.
func Draw(t *rapid.T, n int) graph.Input {
	g := graph.Input{Nodes: rapid.IntRange(0, n).Draw(t, "n"), Directed: rapid.Bool().Draw(t, "directed")}
	label := rapid.Int64Range(0, rapid.Int64Range(0, 1).Draw(t, "labels"))
	for range g.Nodes {
		g.NodeLabels = append(g.NodeLabels, graph.Int(label.Draw(t, "label")))
	}
	for range rapid.IntRange(0, 2*g.Nodes).Draw(t, "m") {
		vertex := rapid.IntRange(0, g.Nodes-1)
		g.Edges = append(g.Edges, [2]int{vertex.Draw(t, "u"), vertex.Draw(t, "v")})
		g.EdgeLabels = append(g.EdgeLabels, graph.Int(label.Draw(t, "edge label")))
	}
	return g
}

// Renumber returns g with vertex v renamed to name[v].
func Renumber(g graph.Input, name []int) graph.Input {
	h := g
	h.Edges, h.NodeLabels = nil, make([]graph.Label, len(g.NodeLabels))
	for _, e := range g.Edges {
		h.Edges = append(h.Edges, [2]int{name[e[0]], name[e[1]]})
	}
	for v, label := range g.NodeLabels {
		h.NodeLabels[name[v]] = label
	}
	return h
}

// Where returns the graph on n vertices that joins u < v where adjacent says so.
func Where(n int, adjacent func(u, v int) bool) graph.Input {
	g := graph.Input{Nodes: n}
	for v := range n {
		for u := range v {
			if adjacent(u, v) {
				g.Edges = append(g.Edges, [2]int{u, v})
			}
		}
	}
	return g
}
