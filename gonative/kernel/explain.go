package kernel

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/color"
	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Shares splits linear functions of the features among the vertices. The
// functions' weights hold a row of outputs numbers for each column, and the
// result holds such a row for each vertex, graph after graph.
//
// A feature's term, weight times value, is split equally among its occurrences,
// and each occurrence's part equally among the vertices that form it. A graph's
// shares therefore add up to the functions' values.
func (k *Kernel) Shares(ctx context.Context, graphs *graph.Collection, columns Columns, weights []float64, outputs int) ([]float64, error) {
	j, err := k.planFeatures(ctx, graphs, columns)
	if err != nil {
		return nil, err
	}
	if outputs < 1 || len(weights) != columns.Len()*outputs {
		return nil, fmt.Errorf("there are %d weights, not %d rows of %d", len(weights), columns.Len(), outputs)
	}
	size := float64(j.NodeStart[j.Len()]) * float64(outputs)
	if err := run.Reserve(ctx, 16*size, "a share per vertex", "explain fewer graphs at a time"); err != nil {
		return nil, err
	}
	shares := make([]float64, int(size))
	return shares, j.each("explaining", func() func(int, *graph.Graph) error {
		v := k.newVector(ctx)
		var (
			table  color.Table
			counts []float64
		)
		counter := feature.Tally{Emit: func(c *color.Counts) error {
			counts = append(counts, c.Values...)
			return nil
		}}
		return func(i int, g *graph.Graph) error {
			counts = counts[:0]
			if err := v.set(j.ctx, g); err != nil {
				return err
			}
			if err := counter.Count(j.ctx, v.count, g); err != nil {
				return err
			}
			table.Distinct(v.keys)
			own, terms := shares[int(j.NodeStart[i])*outputs:], make([][]float64, len(v.keys)) // per unit of count
			tracer := feature.Tally{Trace: func(keys []uint64, count float64, at []int32, _ int) {
				term := &terms[table.Find(keys[0])]
				if *term == nil {
					*term = make([]float64, outputs)
					for _, key := range keys {
						if column, id := columns.Find(key), table.Find(key); column >= 0 {
							floats.AddScaled(*term, v.values[id]/counts[id], weights[column*outputs:][:outputs])
						}
					}
				}
				for _, vertex := range at {
					floats.AddScaled(own[int(vertex)*outputs:][:outputs], count/float64(len(at)), *term)
				}
			}}
			return tracer.Count(j.ctx, v.count, g)
		}
	})
}

// Occurrence is a place where a feature is counted.
type Occurrence struct {
	Graph int     `json:"graph"`
	Roots []int32 `json:"roots"` // the vertices that form the feature
	Round int     `json:"round"` // the rounds of refinement behind it
	// Vertices lists, in increasing order, those within Round edges of the roots.
	Vertices []int32 `json:"vertices"`
}

// Locate returns the first occurrence of a column's feature in the graphs, or nil.
func (k *Kernel) Locate(ctx context.Context, graphs *graph.Collection, columns Columns, column int) (found *Occurrence, err error) {
	j, err := k.planFeatures(ctx, graphs, columns)
	if err != nil {
		return nil, err
	}
	load, count := j.Loader(), k.Map.Counter()
	tracer := feature.Tally{Trace: func(keys []uint64, _ float64, at []int32, round int) {
		if found == nil && slices.ContainsFunc(keys, func(key uint64) bool { return columns.Find(key) == column }) {
			found = &Occurrence{Roots: slices.Clone(at), Round: round}
		}
	}}
	for i := 0; i < j.Len() && err == nil; i++ {
		g := load(i)
		if err = tracer.Count(ctx, count, g); found == nil {
			continue
		}
		found.Graph, found.Vertices = i, slices.Clone(found.Roots)
		for round := 0; round <= found.Round; round++ {
			slices.Sort(found.Vertices)
			found.Vertices = slices.Compact(found.Vertices)
			for _, v := range found.Vertices {
				if round < found.Round {
					found.Vertices = append(found.Vertices, g.Neighbors(int(v))...)
				}
			}
		}
		break
	}
	return found, err
}

// Levels returns, for a filtration kernel, the first level on which each edge of
// the collection is present.
func (k *Kernel) Levels(ctx context.Context, graphs *graph.Collection) ([]int32, error) {
	filtration, ok := k.Map.(*feature.Filtration)
	if !ok {
		return nil, fmt.Errorf("%s has no levels", feature.Name(k.Map))
	}
	j, err := k.plan(ctx, graphs)
	if err != nil {
		return nil, err
	}
	levels := make([]int32, len(graphs.From))
	return levels, j.each("weighing", func() func(int, *graph.Graph) error {
		leveler := filtration.Leveler()
		return func(i int, g *graph.Graph) error {
			own, err := leveler(j.ctx, g)
			copy(levels[graphs.EdgeStart[i]:], own)
			return err
		}
	})
}
