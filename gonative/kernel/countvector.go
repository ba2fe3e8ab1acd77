package kernel

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/color"
	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
)

// countVector is the [vector] of a map.
type countVector struct {
	leaf  *counts
	load  func(i int) *graph.Graph
	count feature.Counter
	sheet *tally.Sheet

	ctx    context.Context // of the present call
	g      *graph.Graph
	all    entries
	counts []float64 // by entry, as they were counted
	table  color.Table
}

func newCountVector(c *counts, load func(i int) *graph.Graph) *countVector {
	v := &countVector{leaf: c, load: load, count: c.features.Counter()}
	v.sheet = tally.Counting(tally.Unfolded, v.add)
	return v
}

// add lets a key that stands for w features join as they would together.
func (v *countVector) add(c *color.Counts) error {
	first := len(v.counts)
	v.all.keys, v.all.values, v.counts = append(v.all.keys, c.Keys...), append(v.all.values, c.Values...), append(v.counts, c.Values...)
	for i, w := range c.Weights[:min(len(c.Weights), len(c.Keys))] {
		factor := float64(w)
		if v.leaf.featureJoin.Scaled() {
			factor = math.Sqrt(factor)
		}
		v.all.values[first+i] *= factor
	}
	if v.leaf.featureJoin.Scaled() && c.Divisor != 0 {
		floats.Scale(c.Factor(), v.all.values[first:])
	}
	return run.Reserve(v.ctx, 56*float64(len(v.counts)), "listing its features", "choose smaller parameters")
}

func (v *countVector) set(ctx context.Context, i int) error {
	v.ctx, v.g, v.counts = ctx, v.load(i), v.counts[:0]
	v.all.reset()
	if err := v.sheet.Count(ctx, v.count, v.g); err != nil {
		return err
	}
	if v.leaf.featureJoin.Scaled() && !v.leaf.normalize {
		floats.Scale(math.Sqrt(v.sheet.Scale()), v.all.values)
	}
	return v.all.finish(v.leaf.normalize)
}

func (v *countVector) entries() *entries { return &v.all }

func (v *countVector) counted() []countedRun { return []countedRun{{0, v.all.keys, v.leaf.labeling}} }

func (v *countVector) trace(ctx context.Context, visit func(origin)) error {
	v.table.Distinct(v.all.keys)
	groups := make([][]int, len(v.counts)) // by their first entry
	return tally.Tracing(func(o tally.Occurrence) {
		first := v.table.Find(o.Keys[0])
		if groups[first] == nil {
			for _, key := range o.Keys {
				groups[first] = append(groups[first], v.table.Find(key))
			}
		}
		visit(origin{groups[first], o.Count / v.counts[first], o.At, o.Round})
	}).Count(ctx, v.count, v.g)
}
