package kernel

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// reader is a method with the labels that it sees.
type reader struct {
	method   any
	labeling graph.Labeling
}

// fit lets the method learn, if it does.
func (r reader) fit(ctx context.Context, graphs *graph.Collection) error {
	fitter, ok := r.method.(feature.Fitter)
	if !ok {
		return nil
	}
	src, err := graph.NewSource(ctx, graphs, r.labeling)
	if err != nil {
		return err
	}
	return fitter.Fit(ctx, src)
}

// admit implements [leaf].
func (r reader) admit(ctx context.Context, graphs *graph.Collection) error {
	_, err := r.job(ctx, graphs)
	return err
}

// job is a collection that has been checked against a method and the memory at hand.
type job struct {
	*graph.Source
	work []float64
}

// job finds the work per graph, and refuses what cannot fit.
func (r reader) job(ctx context.Context, graphs *graph.Collection) (*job, error) {
	src, err := graph.NewSource(ctx, graphs, r.labeling)
	if err != nil {
		return nil, err
	}
	j := &job{src, make([]float64, src.Len())}
	if _, costly := innermost(r.method).(feature.Coster); !costly {
		for i := range j.work {
			n, edges := j.Size(i)
			j.work[i] = float64(1 + n + edges)
		}
		return j, nil
	}
	bytes, advice := make([]float64, j.Len()), ""
	err = j.Each(ctx, func() func(int, *graph.Graph) error {
		return func(i int, g *graph.Graph) error {
			cost, err := feature.CostOf(r.method, g)
			j.work[i], bytes[i] = 1+cost.Work, cost.Bytes
			if i == 0 {
				advice = cost.Advice
			}
			return err
		}
	})
	if err != nil {
		return nil, err
	}
	return j, j.Admit(ctx, bytes, advice)
}

// workers returns the number of threads that fit side by side.
func (j *job) workers(ctx context.Context) int { return run.Workers(j.Limit(ctx)) }

// innermost returns the method below all frameworks.
func innermost(method any) any {
	if framework, ok := method.(feature.Framework); ok {
		return innermost(*framework.Inner())
	}
	return method
}

// each visits the graphs as one stage of the progress report.
func (j *job) each(ctx context.Context, name string, newVisitor func() func(i int, g *graph.Graph) error) error {
	stage := run.Begin(ctx, name, floats.Sum(j.work))
	return j.Each(ctx, func() func(int, *graph.Graph) error {
		visit := newVisitor()
		return func(i int, g *graph.Graph) error {
			defer stage.Add(j.work[i])
			return visit(i, g)
		}
	})
}
