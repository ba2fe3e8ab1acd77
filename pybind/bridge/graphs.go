package bridge

import (
	"context"

	"lemango/gonative/dataset"
	"lemango/gonative/graph"
	"lemango/gonative/refine"
)

func init() {
	register("load_tu", loadTU)
	register("tu_rows", tuRows)
	register("load_graph6", loadGraph6)
	register("csl", csl)
	register("synthie", synthie)
	register("validate", validate)
	register("count_edges", countEdges)
	register("wl_hash", wlHash)
	register("wl_colors", wlColors)
}

func datasetOf(d *dataset.Dataset) any {
	return map[string]any{"graphs": d.Graphs, "targets": d.Targets, "classes": d.Classes}
}

func loadTU(ctx context.Context, r *struct {
	Path     []byte
	Directed bool
},
) (any, error) {
	d, err := dataset.LoadTU(ctx, string(r.Path), r.Directed)
	if err != nil {
		return nil, err
	}
	return datasetOf(d), nil
}

// tuRows takes either integers or reals.
func tuRows(_ context.Context, r *struct {
	Integers []int64
	Reals    []float64
	Width    int
},
) (any, error) {
	if len(r.Reals) > 0 {
		return dataset.RealRows(r.Reals, r.Width), nil
	}
	return dataset.IntegerRows(r.Integers, r.Width), nil
}

func loadGraph6(ctx context.Context, r *struct{ Path []byte }) (any, error) {
	return dataset.LoadGraph6(ctx, string(r.Path))
}

func csl(context.Context, *struct{}) (any, error) { return datasetOf(dataset.CSL()), nil }

func synthie(_ context.Context, r *struct{ Seed uint64 }) (any, error) {
	return datasetOf(dataset.Synthie(r.Seed)), nil
}

type labeledGraphs struct {
	Graphs     graph.Collection
	NodeLabels graph.NodeLabeling `json:"node_labels"`
	EdgeLabels bool               `json:"edge_labels"`
}

func (r *labeledGraphs) source(ctx context.Context) (*graph.Source, error) {
	return graph.NewSource(ctx, &r.Graphs, graph.Labeling{Nodes: r.NodeLabels, IgnoreEdges: !r.EdgeLabels})
}

func validate(ctx context.Context, r *labeledGraphs) (any, error) {
	_, err := r.source(ctx)
	return nil, err
}

func countEdges(ctx context.Context, r *labeledGraphs) (any, error) {
	src, err := r.source(ctx)
	if err != nil {
		return nil, err
	}
	counts := make([]int64, src.Len())
	return counts, src.Each(ctx, func() func(int, *graph.Graph) error {
		return func(i int, g *graph.Graph) error {
			counts[i] = int64(len(g.Head) / 2)
			return nil
		}
	})
}

func wlHash(ctx context.Context, r *struct {
	labeledGraphs
	K       int            `json:"k"`
	Variant refine.Variant `json:"variant"`
},
) (any, error) {
	src, err := r.source(ctx)
	if err != nil {
		return nil, err
	}
	return refine.Hashes(ctx, src, r.K, r.Variant)
}

func wlColors(ctx context.Context, r *struct {
	labeledGraphs
	Rounds int `json:"n_iter"`
},
) (any, error) {
	src, err := r.source(ctx)
	if err != nil {
		return nil, err
	}
	return refine.Colors(ctx, src, r.Rounds)
}
