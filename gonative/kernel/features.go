package kernel

import (
	"context"
	"errors"
	"fmt"
	"math"

	"lemango/gonative/color"
	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Sparse is a matrix in compressed sparse rows: row i has Values[p] in column
// Index[p] for Start[i] ≤ p < Start[i+1], in order of columns.
type Sparse struct {
	Start  []int64
	Index  []int32
	Values []float64
}

// planFeatures is plan for work that needs finite features.
func (k *Kernel) planFeatures(ctx context.Context, graphs *graph.Collection, columns Columns) (*job, error) {
	if columns.Hashed < 0 || columns.Len() > math.MaxInt32 {
		return nil, fmt.Errorf("n_features must be between 1 and %d, not %d", math.MaxInt32, columns.Hashed)
	}
	j, err := k.plan(ctx, graphs)
	if err != nil {
		return nil, err
	}
	if err := feature.Explicit(k.Map); err != nil {
		return nil, fmt.Errorf("%w; use its kernel matrix, or Nystroem for dense features", err)
	}
	return j, nil
}

func featureLedger(ctx context.Context) run.Ledger {
	return run.NewLedger(ctx, 2, "collecting the features", "set n_features, or take fewer graphs at a time")
}

// vector is one graph's features, scaled so that their products are the kernel.
type vector struct {
	kernel *Kernel
	count  feature.Counter
	tally  feature.Tally

	keys   []uint64
	values []float64
}

func (k *Kernel) newVector(ctx context.Context) *vector {
	v := &vector{kernel: k, count: k.Map.Counter()}
	v.tally.Emit = func(c *color.Counts) error {
		first := len(v.values)
		v.keys, v.values = append(v.keys, c.Keys...), append(v.values, c.Values...)
		for i, w := range c.Weights[:min(len(c.Weights), len(c.Keys))] {
			v.values[first+i] *= math.Sqrt(float64(w))
		}
		return run.Reserve(ctx, 48*float64(len(v.keys)), "listing its features", "choose smaller parameters")
	}
	return v
}

func (v *vector) set(ctx context.Context, g *graph.Graph) error {
	v.keys, v.values = v.keys[:0], v.values[:0]
	if err := v.tally.Count(ctx, v.count, g); err != nil {
		return err
	}
	var self float64
	for _, x := range v.values {
		self += x * x
	}
	if math.IsInf(self, 0) {
		return errors.New("its counts overflow a float64; choose smaller parameters")
	}
	factor := math.Sqrt(v.tally.Scale)
	if v.kernel.Normalize {
		factor = 1 / math.Sqrt(self)
	}
	for i := range v.values {
		v.values[i] *= factor
	}
	return nil
}

// Features returns a row of features per graph. With the vocabulary of some
// graphs, the products of their rows with any rows are the kernel: a normalised
// row's norm includes the colours that the vocabulary lacks. Hashed columns add
// up the colours that share them.
func (k *Kernel) Features(ctx context.Context, graphs *graph.Collection, columns Columns) (*Sparse, error) {
	j, err := k.planFeatures(ctx, graphs, columns)
	if err != nil {
		return nil, err
	}
	rows, room := make([]sparseRow, j.Len()), featureLedger(ctx)
	err = j.each("counting", func() func(int, *graph.Graph) error {
		v, sorter := k.newVector(ctx), rowSorter{columns: columns}
		return func(i int, g *graph.Graph) error {
			if err := v.set(j.ctx, g); err != nil {
				return err
			}
			rows[i] = sorter.row(v)
			return room.Add(12 * len(rows[i].index))
		}
	})
	if err != nil {
		return nil, err
	}
	s := &Sparse{Start: make([]int64, len(rows)+1)}
	for i, row := range rows {
		s.Start[i+1] = s.Start[i] + int64(len(row.index))
	}
	s.Index, s.Values = run.Make[int32](int(s.Start[len(rows)]))[:0], run.Make[float64](int(s.Start[len(rows)]))[:0]
	for _, row := range rows {
		s.Index, s.Values = append(s.Index, row.index...), append(s.Values, row.values...)
	}
	return s, nil
}
