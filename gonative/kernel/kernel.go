// Package kernel is the front door: it computes kernel matrices, sparse
// features and explanations for any method of package feature.
//
// Every function takes a context, which cancels it and carries the settings of
// package run. A fitted [Kernel] is never modified, so goroutines may share it.
package kernel

import (
	"context"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Kernel is a method with the options that all methods share.
type Kernel struct {
	Map feature.Map
	// Normalize gives cosines, and zeros for a graph without features.
	Normalize bool
	// Labeling applies to the whole graph, before any framework changes it.
	Labeling graph.Labeling
	// Needs is what new graphs must have. It is nil until Fit.
	Needs *graph.Needs
}

// New returns the normalised kernel of m on the graphs' own labels.
func New(m feature.Map) *Kernel { return &Kernel{Map: m, Normalize: true} }

// Fit learns what the method learns from data, such as means and thresholds,
// and forgets any earlier fit. The other methods call it on their graphs if it
// has not been called yet.
func (k *Kernel) Fit(ctx context.Context, graphs *graph.Collection) error {
	k.Needs = nil
	return k.Check(ctx, graphs)
}

// Check reports graphs that are invalid, lack what the kernel needs, or cannot fit in memory.
func (k *Kernel) Check(ctx context.Context, graphs *graph.Collection) error {
	_, err := k.plan(ctx, graphs)
	return err
}

// job is a collection that has been checked against a kernel and the memory at hand.
type job struct {
	*graph.Source
	ctx  context.Context // with as many threads as fit
	work []float64
}

func (k *Kernel) plan(ctx context.Context, graphs *graph.Collection) (*job, error) {
	if err := feature.Check(k.Map); err != nil {
		return nil, err
	}
	src, err := graph.NewSource(ctx, graphs, k.Labeling)
	if err != nil {
		return nil, err
	}
	needs := k.Needs
	if needs == nil {
		offers := src.Offers()
		needs = &graph.Needs{NodeLabels: offers.NodeLabels, EdgeLabels: offers.EdgeLabels}
		if err := feature.Fit(ctx, k.Map, src, needs); err != nil {
			return nil, err
		}
	}
	if err := needs.Check(graphs); err != nil {
		return nil, err
	}
	j := &job{src, ctx, make([]float64, src.Len())}
	if err := j.estimate(k.Map); err != nil {
		return nil, err
	}
	if k.Needs == nil {
		k.Needs = needs
	}
	return j, nil
}

// estimate finds the work per graph, and refuses what cannot fit.
func (j *job) estimate(m feature.Map) error {
	innermost := m
	for feature.BaseOf(innermost) != nil {
		innermost = feature.BaseOf(innermost)
	}
	if _, costly := innermost.(feature.Coster); !costly {
		for i := range j.work {
			n, edges := j.Size(i)
			j.work[i] = float64(1 + n + edges)
		}
		return nil
	}
	bytes, advice := make([]float64, j.Len()), ""
	err := j.Each(j.ctx, func() func(int, *graph.Graph) error {
		return func(i int, g *graph.Graph) error {
			cost, err := feature.CostOf(m, g)
			if j.work[i], bytes[i] = 1+cost.Work, cost.Bytes; i == 0 {
				advice = cost.Advice
			}
			return err
		}
	})
	if err == nil {
		j.ctx, err = run.Admit(j.ctx, bytes, advice)
	}
	return err
}

// each visits the graphs as one stage of the progress report.
func (j *job) each(name string, newVisitor func() func(i int, g *graph.Graph) error) error {
	var total float64
	for _, w := range j.work {
		total += w
	}
	stage := run.Begin(j.ctx, name, total)
	return j.Each(j.ctx, func() func(int, *graph.Graph) error {
		visit := newVisitor()
		return func(i int, g *graph.Graph) error {
			defer stage.Add(j.work[i])
			return visit(i, g)
		}
	})
}
