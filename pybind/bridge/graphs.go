package bridge

import (
	"context"

	"lemango/gonative/dataset"
	"lemango/gonative/graph"
	"lemango/gonative/refine"
)

type fileRequest struct {
	Path     []byte
	Directed bool
}

func datasetOf(d *dataset.Dataset) any {
	return map[string]any{"graphs": graphsOf(d.Graphs), "targets": rowsOf(d.Targets), "classes": d.Classes}
}

func loadTU(ctx context.Context, r *fileRequest) (any, error) {
	d, err := dataset.LoadTU(ctx, string(r.Path), r.Directed)
	if err != nil {
		return nil, err
	}
	return datasetOf(d), nil
}

func loadGraph6(ctx context.Context, r *fileRequest) (any, error) {
	c, err := dataset.LoadGraph6(ctx, string(r.Path))
	if err != nil {
		return nil, err
	}
	return graphsOf(c), nil
}

func csl(context.Context, *struct{}) (any, error) { return datasetOf(dataset.CSL()), nil }

func synthie(_ context.Context, r *struct{ Seed uint64 }) (any, error) {
	return datasetOf(dataset.Synthie(r.Seed)), nil
}

type graphsRequest struct {
	Graphs     graphs
	K          int                `json:"k"`
	Variant    refine.Variant     `json:"variant"`
	Rounds     int                `json:"n_iter"`
	NodeLabels graph.NodeLabeling `json:"node_labels"`
	EdgeLabels bool               `json:"edge_labels"`
}

func (r *graphsRequest) source(ctx context.Context) (*graph.Source, error) {
	return graph.NewSource(ctx, r.Graphs.collection(), graph.Labeling{Nodes: r.NodeLabels, IgnoreEdges: !r.EdgeLabels})
}

func validate(ctx context.Context, r *graphsRequest) (any, error) {
	_, err := r.source(ctx)
	return nil, err
}

func countEdges(ctx context.Context, r *graphsRequest) (any, error) {
	src, err := r.source(ctx)
	if err != nil {
		return nil, err
	}
	counts := make(array[int64], src.Len())
	return counts, src.Each(ctx, func() func(int, *graph.Graph) error {
		return func(i int, g *graph.Graph) error {
			counts[i] = int64(len(g.Head) / 2)
			return nil
		}
	})
}

func wlHash(ctx context.Context, r *graphsRequest) (any, error) {
	src, err := r.source(ctx)
	if err != nil {
		return nil, err
	}
	hashes, err := refine.Hashes(ctx, src, r.K, r.Variant)
	return array[uint64](hashes), err
}

func wlColors(ctx context.Context, r *graphsRequest) (any, error) {
	src, err := r.source(ctx)
	if err != nil {
		return nil, err
	}
	colors, err := refine.Colors(ctx, src, r.Rounds)
	return array[uint64](colors), err
}
