package bridge

import (
	"context"
	"errors"

	"lemango/gonative/graph"
	"lemango/gonative/model"
)

func init() {
	register("save", save)
	register("load", load)
	registerOwning("open_model", openModel)
	register("compute", compute)
}

func save(ctx context.Context, r *struct {
	Path   []byte
	Object model.Object
},
) (any, error) {
	return nil, r.Object.Save(ctx, string(r.Path))
}

func load(ctx context.Context, r *struct{ Path []byte }) (any, error) {
	return model.Load(ctx, string(r.Path))
}

// openModel keeps a model, ready to predict, under a handle.
func openModel(ctx context.Context, r *struct {
	Handle int64
	Object model.Object
},
) (any, error) {
	keep(r.Handle, &r.Object)
	return nil, r.Object.Prepare(ctx)
}

func compute(ctx context.Context, r *struct {
	Handle  int64
	Graphs  graph.Collection
	Outputs []model.Output
},
) (any, error) {
	m, ok := lookup[*model.Object](r.Handle)
	if !ok {
		return nil, errors.New("the model is closed")
	}
	r.Graphs.Origin = m.Reading.Origin() // Python has read them so
	return m.Compute(ctx, &r.Graphs, r.Outputs...)
}
