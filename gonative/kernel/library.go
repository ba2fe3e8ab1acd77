package kernel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/graph"
	"lemango/gonative/internal/nearest"
	"lemango/gonative/run"
)

// Library finds the graphs of a fixed collection that have the largest kernel
// with new ones. Its answers are those of the matrix, which it never holds.
// It keeps no slice of the collection, and may be used concurrently.
type Library struct {
	plan     *plan
	size     int
	searcher searcher
}

// searcher compares queries with the graphs of a library.
type searcher interface {
	// search offers the library's graphs to a collector for each query, concurrently and in any order.
	search(ctx context.Context, queries *graph.Collection, collect func(i int) collector) error
	Close()
}

// collector receives the kernels of one query, and is finished after the last.
type collector interface {
	nearest.Collector
	finish() error
}

// errNoSearcher says that a node knows no quicker way to search than through its rows.
var errNoSearcher = errors.New("the kernel is searched row by row")

// Library prepares to search these graphs. Close it after use.
func (f *Fitted) Library(ctx context.Context, graphs *graph.Collection) (*Library, error) {
	p, err := newPlan(f)
	if err != nil {
		return nil, err
	}
	if err := p.checkNeeds(graphs); err != nil {
		return nil, err
	}
	s, err := f.root.searcher(ctx, graphs)
	if errors.Is(err, errNoSearcher) {
		s, err = f.Index(ctx, graphs)
	}
	if err != nil {
		return nil, err
	}
	return &Library{p, graphs.Len(), s}, nil
}

func (ix *Index) search(ctx context.Context, queries *graph.Collection, collect func(i int) collector) error {
	return ix.Rows(ctx, queries, func(i int, row []float64) error {
		c := collect(i)
		nearest.OfferRow(c, row)
		return c.finish()
	})
}

// Len returns the number of the library's graphs.
func (l *Library) Len() int { return l.size }

// Close removes the temporary file that a very large library has.
func (l *Library) Close() { l.searcher.Close() }

// Wanted says which graphs a search gives for each query. The zero value gives all.
type Wanted struct {
	Nearest   int      `json:"n_neighbors"` // if positive, no more than so many
	Threshold *float64 `json:"threshold"`   // if given, only those whose kernel is at least that
	// Others leaves out graph i for query i, for when the queries are the library's own graphs.
	Others bool `json:"others"`
}

// Neighbors lists the graphs Index[p] of a library, with their kernel Values[p], for
// Start[i] ≤ p < Start[i+1] and query i. The best come first, and of equal ones the earlier.
type Neighbors Sparse

// Search returns the wanted graphs for each query.
func (l *Library) Search(ctx context.Context, queries *graph.Collection, w Wanted) (*Neighbors, error) {
	most, threshold := math.MaxInt, math.Inf(-1)
	if w.Nearest > 0 {
		most = w.Nearest
	}
	if w.Threshold != nil {
		threshold = *w.Threshold
	}
	if w.Nearest < 0 || math.IsNaN(threshold) {
		return nil, fmt.Errorf("n_neighbors must be positive and threshold a number, not %d and %v", w.Nearest, threshold)
	}
	if err := l.plan.checkNeeds(queries); err != nil {
		return nil, err
	}
	const what, advice = "listing the neighbours", "ask for fewer, raise the threshold, or take fewer queries at a time"
	if w.Threshold == nil {
		if err := run.Reserve(ctx, 36*float64(queries.Len())*float64(min(most, l.size)), what, advice); err != nil {
			return nil, err
		}
	}
	rows, room := make([]sparseRow, queries.Len()), run.NewLedger(ctx, 2, what, advice)
	err := l.searcher.search(ctx, queries, func(i int) collector {
		without := -1
		if w.Others {
			without = i
		}
		return &bestRow{nearest.NewBest(most, threshold, without), &rows[i], room}
	})
	if err != nil {
		return nil, err
	}
	return (*Neighbors)(stack(rows)), nil
}

// bestRow collects a row of [Neighbors].
type bestRow struct {
	*nearest.Best
	row  *sparseRow
	room run.Ledger
}

func (b *bestRow) finish() error {
	hits := b.Hits()
	*b.row = sparseRow{make([]int32, len(hits)), make([]float64, len(hits))}
	for p, hit := range hits {
		b.row.index[p], b.row.values[p] = hit.Row, hit.Similarity
	}
	return b.room.Add(12 * len(hits))
}

// PickDiverse picks n of the library's own graphs, which it is given again, or as many as are left.
// By the MaxMin rule, each is the one whose largest kernel with those before it is least, and
// of equal ones the first. Those in picked count as earlier picks. Graphs without
// vertices, which are like nothing, are passed over. It takes one search per pick.
func (l *Library) PickDiverse(ctx context.Context, own *graph.Collection, n int, picked []int32) ([]int32, error) {
	if err := l.plan.checkNeeds(own); err != nil {
		return nil, err
	}
	if own.Len() != l.size || slices.ContainsFunc(picked, func(j int32) bool { return j < 0 || int(j) >= l.size }) {
		return nil, fmt.Errorf("picked must number the library's %d graphs from 0", l.size)
	}
	c := &coverage{largest: slices.Repeat([]float64{math.Inf(-1)}, l.size), least: math.Inf(-1)}
	for j := range c.largest {
		if vertices, _ := own.Size(j); vertices == 0 {
			c.largest[j] = math.Inf(1)
		}
	}
	stage, quiet := run.Begin(ctx, "picking", float64(len(picked)+min(n, l.size))), run.WithProgress(ctx, nil)
	cover := func(j int32) error {
		defer stage.Add(1)
		c.largest[j] = math.Inf(1)
		return l.searcher.search(quiet, own.Slice(int(j), int(j)+1), func(int) collector { return c })
	}
	for _, j := range picked {
		if err := cover(j); err != nil {
			return nil, err
		}
	}
	var picks []int32
	for len(picks) < min(n, l.size) {
		next := int32(floats.MinIdx(c.largest))
		c.least = c.largest[next]
		if math.IsInf(c.least, 1) {
			break
		}
		picks = append(picks, next)
		if err := cover(next); err != nil {
			return nil, err
		}
	}
	return picks, nil
}

// coverage collects each graph's largest kernel with the picks. It is infinite for those that cannot be picked.
type coverage struct {
	largest []float64
	least   float64 // none is below it
}

func (c *coverage) Floor() float64 { return c.least }

func (c *coverage) Offer(j int32, similarity float64) { c.largest[j] = max(c.largest[j], similarity) }

func (*coverage) finish() error { return nil }
