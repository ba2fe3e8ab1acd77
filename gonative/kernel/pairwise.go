package kernel

import (
	"context"
	"fmt"

	"lemango/gonative/feature"
	"lemango/gonative/gram"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Implicit reports whether the fitted kernel compares graphs pair by pair,
// rather than through counts.
func (k *Kernel) Implicit() bool {
	p, ok := k.Map.(feature.Pairwise)
	return ok && p.Implicit()
}

// summaries is one side of a matrix that is computed pair by pair.
type summaries struct {
	method feature.Pairwise
	graphs []feature.Summary
	norms  gram.Norms
}

// summarizer returns a function that gives a graph's summary and its kernel with itself.
func (k *Kernel) summarizer(ctx context.Context) func(*graph.Graph) (feature.Summary, float64, error) {
	method := k.Map.(feature.Pairwise)
	compare := method.Comparer()
	return func(g *graph.Graph) (feature.Summary, float64, error) {
		s, err := method.Summarize(ctx, g)
		if err != nil {
			return nil, 0, err
		}
		self, err := compare(ctx, s, s)
		return s, self, err
	}
}

func (k *Kernel) summarize(j *job) (*summaries, error) {
	s := &summaries{method: k.Map.(feature.Pairwise), graphs: make([]feature.Summary, j.Len())}
	self := make([]float64, j.Len())
	held := run.NewLedger(j.ctx, 1, "holding the graphs for comparison", "take fewer at a time, or use Nystroem")
	err := j.each("preparing", func() func(int, *graph.Graph) error {
		summarize := k.summarizer(j.ctx)
		return func(i int, g *graph.Graph) (err error) {
			if s.graphs[i], self[i], err = summarize(g); err != nil {
				return err
			}
			return held.Add(s.graphs[i].Bytes())
		}
	})
	if err == nil {
		s.norms, err = gram.NewNorms(self, nil, k.Normalize)
	}
	return s, err
}

// compare writes the matrix of s by other, computing half of it if they are the same.
func (s *summaries) compare(ctx context.Context, other *summaries, out []float64) error {
	const chunk = 256 // columns per task, so that a single row also uses all threads
	rows, columns := len(s.graphs), len(other.graphs)
	chunks := (columns + chunk - 1) / chunk
	stage := run.Begin(ctx, "comparing", float64(rows)*float64(columns))
	return run.Each(ctx, rows*chunks, func() func(int) error {
		compare := s.method.Comparer()
		return func(task int) error {
			i, first := task/chunks, task%chunks*chunk
			for j := first; j < min(first+chunk, columns) && (s != other || j <= i); j++ {
				x, err := compare(ctx, s.graphs[i], other.graphs[j])
				if err != nil {
					return fmt.Errorf("graphs %d and %d: %w", i, j, err)
				}
				out[i*columns+j] = s.norms.Entry(x, i, &other.norms, j)
				if s == other {
					out[j*columns+i] = out[i*columns+j]
				}
			}
			if s == other {
				stage.Add(2 * float64(max(0, min(chunk, i-first))))
			} else {
				stage.Add(float64(min(chunk, columns-first)))
			}
			return nil
		}
	})
}
