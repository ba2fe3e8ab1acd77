// Command sweep_go does one operation of the Go library on saved graphs, for sweep.py to time.
//
//	sweep_go OPERATION GRAPHS
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"log"
	"os"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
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

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: sweep_go OPERATION GRAPHS")
	}
	ctx := context.Background()
	graphs := must(model.LoadGraphs(ctx, os.Args[2]))
	wl := kernel.New(feature.NewWeisfeilerLeman())
	classes := make([]float64, graphs.Len())
	for i := range classes {
		classes[i] = float64(i % 2)
	}
	switch os.Args[1] {
	case "pack":
		must(graph.Pack(inputs(graphs)...))
	case "json":
		must(graph.ReadJSON(bytes.NewReader(must(json.Marshal(inputs(graphs))))))
	case "gonum":
		for i := range graphs.Len() {
			graph.FromGonum(graphs.Gonum(i), nil)
		}
	case "join":
		parts := make([]*graph.Collection, graphs.Len())
		for i := range parts {
			parts[i] = graphs.Slice(i, i+1)
		}
		must(graph.Join(parts...))
	case "matrix":
		must(wl.Matrix(ctx, graphs))
	case "features":
		fitted := must(wl.Fit(ctx, graphs))
		must(fitted.Features(ctx, graphs, kernel.Columns{Vocabulary: must(fitted.Vocabulary(ctx, graphs))}))
	case "search":
		library := must(must(kernel.Tanimoto(wl).Fit(ctx, graphs)).Library(ctx, graphs))
		must(library.Search(ctx, graphs.Slice(0, 10), kernel.Wanted{Nearest: 10}))
	case "classify":
		m := must(train.SVC(ctx, graphs, classes, train.SVCOptions{Kernel: wl}))
		must(0, m.Save(ctx, "model.lemango"))
		must(must(model.Load(ctx, "model.lemango")).Predict(ctx, graphs))
	case "regress":
		m := must(train.Ridge(ctx, graphs, graph.Attributes{Dim: 1, Data: classes}, train.RidgeOptions{Kernel: wl}))
		must(m.Values(ctx, graphs))
	default:
		log.Fatalf("there is no operation %q", os.Args[1])
	}
}

// inputs unpacks the graphs' edges and vertex labels.
func inputs(graphs *graph.Collection) []graph.Input {
	all := make([]graph.Input, graphs.Len())
	for i := range all {
		in := &all[i]
		in.Nodes, _ = graphs.Size(i)
		for e := graphs.EdgeStart[i]; e < graphs.EdgeStart[i+1]; e++ {
			in.Edges = append(in.Edges, [2]int{int(graphs.From[e]), int(graphs.To[e])})
		}
		for _, code := range graphs.NodeLabels.Codes[graphs.NodeStart[i]:graphs.NodeStart[i+1]] {
			in.NodeLabels = append(in.NodeLabels, graphs.NodeLabels.Values[code])
		}
	}
	return all
}
