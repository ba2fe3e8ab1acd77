package dataset_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"lemango/gonative/dataset"
	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/run"
)

func ExampleReadGraph6() {
	graphs, _ := dataset.ReadGraph6(context.Background(), "text", strings.NewReader("DQc\n:Fa@x^\n"))
	fmt.Println(graphs.Size(0))
	fmt.Println(graphs.Size(1))
	// Output:
	// 5 4
	// 7 4
}

func files(parts ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for i, name := range []string{"A.txt", "graph_indicator.txt", "graph_labels.txt", "node_labels.txt", "edge_labels.txt", "edge_attributes.txt", "extras.json"} {
		if i < 2 || i < len(parts) && parts[i] != "" {
			fsys["D/D_"+name] = &fstest.MapFile{Data: []byte(parts[i])}
		}
	}
	return fsys
}

func TestInterleavedGraphsAndRepeatedRows(t *testing.T) {
	d, err := dataset.ReadTU(t.Context(), files("1,3\n4,2\n3,1\n1,3\n2,2", "1\n2\n1\n2", "+1\n-1", "5\n6\n7\n8"), false)
	if err != nil {
		t.Fatal(err)
	}
	c := d.Graphs
	got := fmt.Sprint(c.NodeStart, c.EdgeStart, c.From, c.To, c.NodeLabels.Values, d.Targets.Data)
	if got != "[0 2 4] [0 1 3] [0 1 0] [1 0 0] [5 7 6 8] [1 -1]" || slices.Contains(c.Directed, true) {
		t.Errorf("got %s", got)
	}
}

// usable checks that a reader gave a clear error, or graphs that can be derived.
func usable(ctx context.Context, t *testing.T, c *graph.Collection, err error) {
	t.Helper()
	if err == nil {
		var src *graph.Source
		if src, err = graph.NewSource(ctx, c, graph.Labeling{}); run.StatusOf(err) == run.BadInput {
			t.Fatal(err)
		} else if err == nil {
			err = src.Each(ctx, func() func(int, *graph.Graph) error { return func(int, *graph.Graph) error { return nil } })
		}
	}
	if run.StatusOf(err) == run.Internal {
		t.Fatal(err)
	}
}

func FuzzReadTU(f *testing.F) {
	f.Add("1, 2\n2, 1\n", "1\n1\n3\n", "1\n2\n1\n", "0\n1\n0\n", "4\n5\n", "0.5 1\r\n0.5 1\r\n", "", false)
	f.Add("\ufeff1\t1", "1", "", "0", "", "", `{"graphs": 2, "node_labels": ["C"]}`, true)
	f.Fuzz(func(t *testing.T, edges, indicator, targets, labels, edgeLabels, attributes, extras string, directed bool) {
		ctx := run.WithMemory(t.Context(), 1e6)
		d, err := dataset.ReadTU(ctx, files(edges, indicator, targets, labels, edgeLabels, attributes, extras), directed)
		if err != nil {
			d = &dataset.Dataset{}
		} else if len(d.Targets.Data) != d.Targets.Dim*d.Graphs.Len() {
			t.Fatalf("%d graphs have the targets %v", d.Graphs.Len(), d.Targets)
		}
		usable(ctx, t, d.Graphs, err)
	})
}

func FuzzReadGraph6(f *testing.F) {
	for _, text := range []string{">>graph6<<DQc\n?\n", ":Fa@x^\r\n", "~?@?", "&DI?AO?", ":~~?ZZZZZ", "\x1f\x8b\x08"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ctx := run.WithMemory(t.Context(), 1e6)
		c, err := dataset.ReadGraph6(ctx, "text", strings.NewReader(text))
		usable(ctx, t, c, err)
	})
}

func BenchmarkLoadTU(b *testing.B) {
	for b.Loop() {
		graphtest.TU(b, "QM9_3D")
	}
}
