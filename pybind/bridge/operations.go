package bridge

import (
	"context"

	"lemango/gonative/run"
)

var operations = map[string]operation{
	"reserve": typed(func(ctx context.Context, r *struct {
		Bytes        float64
		What, Advice string
	},
	) (any, error) {
		return nil, run.Reserve(ctx, r.Bytes, r.What, r.Advice)
	}),

	"load_tu":     typed(loadTU),
	"load_graph6": typed(loadGraph6),
	"csl":         typed(csl),
	"synthie":     typed(synthie),
	"validate":    typed(validate),
	"count_edges": typed(countEdges),
	"wl_hash":     typed(wlHash),
	"wl_colors":   typed(wlColors),

	"fit":         typed(fit),
	"check":       typed(check),
	"matrices":    typed(matrices),
	"index":       typed(index),
	"cross":       typed(cross),
	"diagonal":    typed(diagonal),
	"vocabulary":  typed(vocabulary),
	"features":    typed(features),
	"shares":      typed(shares),
	"locate":      typed(locate),
	"levels":      typed(levels),
	"sample_size": typed(sampleSize),

	"svm_fit":     typed(svmFit),
	"svm_predict": typed(svmPredict),

	"gnn_train":    typed(gnnTrain),
	"gnn_predict":  typed(gnnPredict),
	"gnn_embed":    typed(gnnEmbed),
	"gnn_gradient": typed(gnnGradient),
	"gnn_sets":     typed(gnnSets),
}
