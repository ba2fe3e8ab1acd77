package kernel

import (
	"context"
	"fmt"

	"lemango/gonative/graph"
	"lemango/gonative/internal/gram"
	"lemango/gonative/pairwise"
	"lemango/gonative/run"
)

// Pairwise returns the normalised kernel of a method, on the graphs' own labels. It takes a copy of m.
func Pairwise(m pairwise.Method) *Kernel {
	if m == nil {
		return &Kernel{}
	}
	return &Kernel{name: pairwise.Methods.Name(m), operator: &pairwiseOperator{deepCopy(m)}, normalize: true}
}

type pairwiseOperator struct{ pairwise.Method }

func (o *pairwiseOperator) parameters() any { return o.Method }

func (o *pairwiseOperator) learn(ctx context.Context, k *Kernel, _ []node, graphs *graph.Collection) error {
	return reader{o.Method, k.labeling}.fit(ctx, graphs)
}

func (o *pairwiseOperator) build(k *Kernel, _ []node) (node, error) {
	if m := o.Finite(); m != nil {
		return newCounts(k, m, k.labeling), nil
	}
	return &comparison{opaque(k.name), reader{o.Method, k.labeling}, k.normalize}, nil
}

// comparison is the leaf of a [pairwise.Method].
type comparison struct {
	opaque
	reader
	normalize bool
}

func (c *comparison) leaves() []leaf { return []leaf{c} }

func (c *comparison) family() any { return c.reader }

func (c *comparison) side(ctx context.Context, b *batch) (side, error) {
	return b.sideOf(ctx, c, c.normalize)
}

func (c *comparison) prepare(ctx context.Context, b *batch, family []leaf) error {
	j, err := c.job(ctx, b.graphs)
	if err != nil {
		return err
	}
	s := &summaries{c.method.(pairwise.Method), make([]pairwise.Summary, b.size), make([]float64, b.size)}
	b.share(family, s)
	held := run.NewLedger(ctx, 1, "holding the graphs for comparison", "take fewer at a time, or use Nystroem")
	return j.each(ctx, "preparing", func() func(int, *graph.Graph) error {
		compare := s.method.Comparer()
		return func(i int, g *graph.Graph) (err error) {
			if s.graphs[i], err = s.method.Summarize(ctx, g); err != nil {
				return err
			}
			if s.selves[i], err = compare(ctx, s.graphs[i], s.graphs[i]); err != nil {
				return err
			}
			return held.Add(s.graphs[i].Bytes())
		}
	})
}

// summaries is the operand of a comparison.
type summaries struct {
	method pairwise.Method
	graphs []pairwise.Summary
	selves []float64
}

func (s *summaries) self(context.Context) ([]float64, error) { return s.selves, nil }

func (*summaries) keep(context.Context) error { return nil }

func (*summaries) close() {}

func (s *summaries) times(_ context.Context, right operand) (gram.Bands, error) {
	const chunk = 64 // columns per task, so that a single row also uses all threads
	other := right.(*summaries)
	bands := func(ctx context.Context, b gram.Band) error {
		return run.Each(ctx, (b.Width+chunk-1)/chunk, func() func(int) error {
			compare := s.method.Comparer()
			return func(task int) (err error) {
				for i := b.Top; i < b.Bottom; i++ {
					for j := task * chunk; j < min((task+1)*chunk, b.Width) && (s != other || j < i); j++ {
						if b.Row(i)[j], err = compare(ctx, s.graphs[i], other.graphs[j]); err != nil {
							return &graph.Error{Graph: i, Err: fmt.Errorf("against graph %d: %w", j, err)}
						}
					}
				}
				return nil
			}
		})
	}
	if s == other {
		return withDiagonal(bands, s.selves), nil
	}
	return bands, nil
}
