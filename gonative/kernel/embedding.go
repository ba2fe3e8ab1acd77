package kernel

import (
	"context"
	"sync"

	"lemango/gonative/color"
	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/gram"
)

// Embed returns the products of an embedding's vectors, not normalised. It takes a copy of e.
func Embed(e feature.Embedding) *Kernel {
	if e == nil {
		return &Kernel{}
	}
	return &Kernel{name: feature.Embeddings.Name(e), operator: &embeddingOperator{deepCopy(e)}}
}

type embeddingOperator struct{ feature.Embedding }

func (o *embeddingOperator) parameters() any { return o.Embedding }

func (o *embeddingOperator) learn(ctx context.Context, k *Kernel, _ []node, graphs *graph.Collection) error {
	return reader{o.Embedding, k.labeling}.fit(ctx, graphs)
}

func (o *embeddingOperator) build(k *Kernel, _ []node) (node, error) {
	e := &embedding{opaque: opaque(k.name), reader: reader{o.Embedding, k.labeling}, dim: o.Dim(), normalize: k.normalize}
	e.embedders.New = func() any { return o.Embedder() }
	return e, nil
}

// embedding is the leaf of a [feature.Embedding].
type embedding struct {
	opaque
	reader
	dim       int
	normalize bool
	embedders sync.Pool // they hold random numbers, which cost more to draw than one graph does to embed
}

func (e *embedding) leaves() []leaf { return []leaf{e} }

func (e *embedding) family() any { return e.reader }

func (e *embedding) side(ctx context.Context, b *batch) (side, error) {
	return b.sideOf(ctx, e, e.normalize)
}

func (e *embedding) prepare(ctx context.Context, b *batch, family []leaf) error {
	j, err := e.job(ctx, b.graphs)
	if err != nil {
		return err
	}
	dense, err := gram.NewDense(ctx, b.size, e.dim)
	if err != nil {
		return err
	}
	b.share(family, denseOperand{dense})
	return j.each(ctx, "embedding", func() func(int, *graph.Graph) error {
		all := entries{values: make([]float64, e.dim)}
		return func(i int, g *graph.Graph) error {
			embedder := e.embedders.Get().(feature.Embedder)
			defer e.embedders.Put(embedder)
			if err := embedder.Embed(ctx, g, all.values); err != nil {
				return err
			}
			dense.Set(i, all.values)
			return all.finish(false)
		}
	})
}

type denseOperand struct{ *gram.Dense }

func (o denseOperand) self(context.Context) ([]float64, error) { return o.Self, nil }

func (denseOperand) keep(context.Context) error { return nil }

func (o denseOperand) times(_ context.Context, right operand) (gram.Bands, error) {
	if right == o {
		return withDiagonal(o.Times(o.Dense), o.Self), nil
	}
	return o.Times(right.(denseOperand).Dense), nil
}

func (denseOperand) close() {}

func (e *embedding) vectors(ctx context.Context, graphs *graph.Collection) (*vectors, error) {
	j, err := e.job(ctx, graphs)
	if err != nil {
		return nil, err
	}
	keys := make([]uint64, e.dim)
	for column := range keys {
		keys[column] = color.Join(color.Text(string(e.opaque)), uint64(column))
	}
	return &vectors{graphs, j.workers(ctx), func() vector {
		embedder := e.embedders.Get().(feature.Embedder)
		return &denseVector{e.normalize, j.Loader(), embedder, make([]float64, e.dim), entries{keys, make([]float64, e.dim)}}
	}}, nil
}

func (e *embedding) explainer(ctx context.Context, support *graph.Collection) (explainer, error) {
	return newFeatureExplainer(ctx, e, gram.Product(), support)
}

// denseVector is the [vector] of an embedding.
type denseVector struct {
	normalize bool
	load      func(i int) *graph.Graph
	embedder  feature.Embedder
	raw       []float64
	all       entries
}

func (v *denseVector) set(ctx context.Context, i int) error {
	if err := v.embedder.Embed(ctx, v.load(i), v.raw); err != nil {
		return err
	}
	copy(v.all.values, v.raw)
	return v.all.finish(v.normalize)
}

func (v *denseVector) entries() *entries { return &v.all }

func (*denseVector) counted() []countedRun { return nil }

func (v *denseVector) trace(ctx context.Context, visit func(origin)) error {
	entry := []int{0}
	v.embedder.Trace(func(column int, part float64, at []int32) {
		if v.raw[column] != 0 {
			entry[0] = column
			visit(origin{entries: entry, fraction: part / v.raw[column], at: at})
		}
	})
	return ctx.Err()
}
