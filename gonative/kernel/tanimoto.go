package kernel

import (
	"cmp"
	"context"
	"errors"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/nearest"
	"lemango/gonative/run"
)

func init() {
	operators["Tanimoto"] = func() *Kernel { return Tanimoto(New(feature.NewWeisfeilerLeman())) }
}

// Tanimoto is Σ min / Σ max over the raw counts of base, and 0 if both graphs have
// none. The counts of a sum are those of its parts, side by side, times their weights.
func Tanimoto(base *Kernel) *Kernel {
	return &Kernel{name: "Tanimoto", operator: &tanimoto{}, form: overBase, parts: []*Kernel{base}, normalize: true}
}

// tanimoto is both the operator and the rule. Its part is Σ min, and
// Σ max = Σ counts + Σ counts' − Σ min. Normalising it changes nothing.
type tanimoto struct{ fixed }

func (o *tanimoto) parameters() any { return o }

func (*tanimoto) Check() error { return nil }

func (o *tanimoto) build(k *Kernel, parts []node) (node, error) {
	overlap, err := parts[0].overlap()
	if err != nil {
		return nil, asBase(err, k.name)
	}
	return &tanimotoNode{&composite{opaque(k.name), o, []node{overlap}}, overlap}, nil
}

func (*tanimoto) usesDiagonals() bool { return true }

func (*tanimoto) combine(parts []partRow) {
	row, own := parts[0].Cross, parts[0].Own
	if own == 0 { // then the row is all zeros already
		return
	}
	for j, other := range parts[0].Others[:len(row)] {
		row[j] /= own + other - row[j]
	}
}

// slopes gives each feature its min over Σ max.
func (*tanimoto) slopes(_, to, slopes []partEntry) {
	if k := to[0]; k.Own > 0 {
		slopes[0].Cross = 1 / (k.Own + k.Other - k.Cross)
	}
}

// tanimotoNode is a composite that can also be searched by its counts, which are the features of counted.
type tanimotoNode struct {
	node
	counted node
}

// searcher leaves to the rows those counts that it could not sum exactly, and
// those that do not fit in memory, which the rows can keep in a file.
func (t *tanimotoNode) searcher(ctx context.Context, library *graph.Collection) (searcher, error) {
	index, err := t.index(ctx, library)
	if errors.Is(err, nearest.ErrNotWhole) || errors.Is(err, run.ErrTooLarge) {
		return nil, errNoSearcher
	}
	return &tanimotoSearcher{t.counted, index}, err
}

func (t *tanimotoNode) index(ctx context.Context, library *graph.Collection) (*nearest.Tanimoto, error) {
	vs, err := t.counted.vectors(ctx, library)
	if err != nil {
		return nil, err
	}
	builder := nearest.NewBuilder(ctx, library.Len())
	err = vs.each(ctx, "indexing", func() func(int, vector) error {
		return func(i int, v vector) error { return builder.Set(i, v.entries().keys, v.entries().values) }
	})
	if err != nil {
		return nil, err
	}
	return builder.Finish(ctx)
}

type tanimotoSearcher struct {
	counted node
	index   *nearest.Tanimoto
}

func (s *tanimotoSearcher) search(ctx context.Context, queries *graph.Collection, collect func(i int) collector) error {
	vs, err := s.counted.vectors(ctx, queries)
	if err != nil {
		return err
	}
	n := queries.Len()
	stage, group := run.Begin(ctx, "searching", float64(n)), min(nearest.GroupSize, 1+n/(2*vs.workers))
	return run.Each(run.WithWorkers(ctx, vs.workers), (n+group-1)/group, func() func(int) error {
		v, searcher := vs.newVector(), s.index.Searcher()
		return func(task int) error {
			var collectors []collector
			for i := task * group; i < min(n, (task+1)*group); i++ {
				if err := v.set(ctx, i); err != nil {
					return &graph.Error{Graph: i, Err: err}
				}
				c := collect(i)
				searcher.Add(v.entries().keys, v.entries().values, c)
				collectors = append(collectors, c)
			}
			err := searcher.Search(ctx)
			for _, c := range collectors {
				err = cmp.Or(err, c.finish())
			}
			stage.Add(float64(len(collectors)))
			return err
		}
	})
}

func (*tanimotoSearcher) Close() {}
