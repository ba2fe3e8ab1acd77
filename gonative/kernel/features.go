package kernel

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/graph"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
)

// Sparse is a matrix in compressed sparse rows: row i has Values[p] in column
// Index[p] for Start[i] ≤ p < Start[i+1], in order of columns.
type Sparse struct {
	Start  []int64
	Index  []int32
	Values []float64
}

func (f *Fitted) vectors(ctx context.Context, graphs *graph.Collection, columns Columns) (*vectors, error) {
	p, err := newPlan(f)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(columns.check(), p.checkNeeds(graphs)); err != nil {
		return nil, err
	}
	return f.root.vectors(ctx, graphs)
}

func featureLedger(ctx context.Context) run.Ledger {
	return run.NewLedger(ctx, 2, "collecting the features", "set n_features, or take fewer graphs at a time")
}

// Features returns a row of features per graph. With the vocabulary of some
// graphs, the products of their rows with any rows are the kernel: a normalised
// row's norm includes the colours that the vocabulary lacks. Hashed columns add
// up the colours that share them.
func (f *Fitted) Features(ctx context.Context, graphs *graph.Collection, columns Columns) (*Sparse, error) {
	vs, err := f.vectors(ctx, graphs, columns)
	if err != nil {
		return nil, err
	}
	rows, room := make([]sparseRow, graphs.Len()), featureLedger(ctx)
	err = vs.each(ctx, "counting", func() func(int, vector) error {
		sorter := rowSorter{columns: columns}
		return func(i int, v vector) error {
			rows[i] = sorter.row(v.entries())
			return room.Add(12 * len(rows[i].index))
		}
	})
	if err != nil {
		return nil, err
	}
	return stack(rows), nil
}

// VertexFeatures returns a row per vertex, graph after graph. A feature is split
// equally among its occurrences, and each of those among the vertices that form
// it, so a graph's rows add up to its row of [Fitted.Features].
func (f *Fitted) VertexFeatures(ctx context.Context, graphs *graph.Collection, columns Columns) (*Sparse, error) {
	vs, err := f.vectors(ctx, graphs, columns)
	if err != nil {
		return nil, err
	}
	rows, room := make([]sparseRow, graphs.NodeStart[graphs.Len()]), featureLedger(ctx)
	err = vs.each(ctx, "counting", func() func(int, vector) error {
		sorter := rowSorter{columns: columns}
		return func(i int, v vector) error {
			own, whole := rows[graphs.NodeStart[i]:graphs.NodeStart[i+1]], v.entries()
			byVertex := make([]map[int]float64, len(own))
			for vertex := range byVertex {
				byVertex[vertex] = map[int]float64{}
			}
			var full error
			err := v.trace(tally.WithPooling(ctx), func(o origin) {
				o.eachVertex(len(own), func(vertex int, fraction float64) {
					before := len(byVertex[vertex])
					for e := 0; e < len(o.entries) && full == nil; e++ {
						byVertex[vertex][o.entries[e]] += fraction
					}
					full = cmp.Or(full, room.Add(24*(len(byVertex[vertex])-before)))
				})
			})
			var part entries
			for vertex, fractions := range byVertex {
				part.reset()
				for _, e := range slices.Sorted(maps.Keys(fractions)) {
					part.keys, part.values = append(part.keys, whole.keys[e]), append(part.values, fractions[e]*whole.values[e])
				}
				own[vertex] = sorter.row(&part)
			}
			return cmp.Or(err, full)
		}
	})
	if err != nil {
		return nil, err
	}
	return stack(rows), nil
}

func stack(rows []sparseRow) *Sparse {
	s := &Sparse{Start: make([]int64, len(rows)+1)}
	for i, row := range rows {
		s.Start[i+1] = s.Start[i] + int64(len(row.index))
	}
	s.Index, s.Values = run.Make[int32](int(s.Start[len(rows)]))[:0], run.Make[float64](int(s.Start[len(rows)]))[:0]
	for _, row := range rows {
		s.Index, s.Values = append(s.Index, row.index...), append(s.Values, row.values...)
	}
	return s
}

// newShares returns a row of outputs zeros for each vertex.
func newShares(ctx context.Context, graphs *graph.Collection, outputs int) (graph.Attributes, error) {
	size := float64(graphs.NodeStart[graphs.Len()]) * float64(outputs)
	if err := run.Reserve(ctx, 16*size, "a share per vertex", "explain fewer graphs at a time"); err != nil {
		return graph.Attributes{}, err
	}
	return graph.Attributes{Dim: outputs, Data: make([]float64, int(size))}, nil
}

// sharesOf returns the rows of the vertices of graph i.
func sharesOf(shares graph.Attributes, graphs *graph.Collection, i int) graph.Attributes {
	return graph.Attributes{Dim: shares.Dim, Data: shares.Data[int(graphs.NodeStart[i])*shares.Dim : int(graphs.NodeStart[i+1])*shares.Dim]}
}

// Shares splits linear functions of the features among the vertices, as
// [Fitted.VertexFeatures] splits the features. The functions' weights hold a row
// of outputs numbers for each column, and the result holds such a row for each
// vertex, graph after graph.
func (f *Fitted) Shares(ctx context.Context, graphs *graph.Collection, columns Columns, weights []float64, outputs int) ([]float64, error) {
	vs, err := f.vectors(ctx, graphs, columns)
	if err != nil {
		return nil, err
	}
	linear := linearFunctions{columns, graph.Attributes{Dim: outputs, Data: weights}}
	if err := linear.check(); err != nil {
		return nil, err
	}
	shares, err := newShares(ctx, graphs, outputs)
	if err != nil {
		return nil, err
	}
	return shares.Data, vs.each(ctx, "explaining", func() func(int, vector) error {
		var scratch []float64
		return func(i int, v vector) error {
			return spread(ctx, v, linear.terms(v, &scratch), sharesOf(shares, graphs, i))
		}
	})
}

// linearFunctions has a row of weights for each column, with a number per function.
type linearFunctions struct {
	columns Columns
	weights graph.Attributes
}

func (l linearFunctions) check() error {
	if l.weights.Dim < 1 || len(l.weights.Data) != l.columns.Len()*l.weights.Dim {
		return fmt.Errorf("there are %d weights, not %d rows of %d", len(l.weights.Data), l.columns.Len(), l.weights.Dim)
	}
	return nil
}

// terms returns what each entry of v adds to the functions.
func (l linearFunctions) terms(v vector, scratch *[]float64) graph.Attributes {
	all := v.entries()
	terms := graph.Attributes{Dim: l.weights.Dim, Data: run.Zeros(scratch, len(all.keys)*l.weights.Dim)}
	for e, key := range all.keys {
		if column := l.columns.Find(key); column >= 0 {
			floats.ScaleTo(terms.Row(e), all.values[e], l.weights.Row(column))
		}
	}
	return terms
}
