package kernel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"lemango/gonative/color"
	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Columns assigns features to the columns of a sparse matrix. Set one field.
type Columns struct {
	// Vocabulary lists each column's colour, in increasing order. Other colours are left out.
	Vocabulary []uint64
	// Hashed is a number of columns over which all colours are spread.
	Hashed int
}

// Len returns the number of columns.
func (c Columns) Len() int { return max(c.Hashed, len(c.Vocabulary)) }

// Find returns the column of a colour, or -1.
func (c Columns) Find(key uint64) int {
	// Colours are uniform, so a colour's share of 2⁶⁴ is close to its place in the vocabulary.
	place, _ := bits.Mul64(key, uint64(c.Len()))
	if c.Hashed > 0 {
		return int(place)
	}
	keys := c.Vocabulary
	if len(keys) == 0 {
		return -1
	}
	guess := int(place)
	for range 2 {
		guess += int((float64(key>>1) - float64(keys[guess]>>1)) * float64(len(keys)) / (1 << 63))
		guess = min(max(guess, 0), len(keys)-1)
	}
	lo, hi := guess, guess+1
	for step := 4; lo > 0 && keys[lo] > key; step *= 2 {
		lo, hi = max(0, lo-step), lo
	}
	for step := 4; hi < len(keys) && keys[hi-1] < key; step *= 2 {
		lo, hi = hi, min(len(keys), hi+step)
	}
	if i, ok := slices.BinarySearch(keys[lo:hi], key); ok {
		return lo + i
	}
	return -1
}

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

// budget refuses a result that outgrows memory while it is collected.
type budget struct {
	ctx  context.Context
	held atomic.Int64
}

func (b *budget) add(bytes int) error {
	if now := b.held.Add(int64(bytes)); now/run.Small > (now-int64(bytes))/run.Small {
		return run.Reserve(b.ctx, 2*float64(now), "collecting the features", "set n_features, or take fewer graphs at a time")
	}
	return nil
}

// Vocabulary returns the colours of the graphs' features, in increasing order.
func (k *Kernel) Vocabulary(ctx context.Context, graphs *graph.Collection) ([]uint64, error) {
	j, err := k.planFeatures(ctx, graphs, Columns{})
	if err != nil {
		return nil, err
	}
	var (
		mu     sync.Mutex
		tables []*color.Table
	)
	room := budget{ctx: ctx}
	err = j.each("counting", func() func(int, *graph.Graph) error {
		table, count, ids := &color.Table{}, k.Map.Counter(), []int32(nil)
		t := feature.Tally{Emit: func(c *color.Counts) error {
			before := table.Len()
			table.Number(c.Keys, run.Resize(&ids, len(c.Keys)))
			return room.add(24 * (table.Len() - before))
		}}
		mu.Lock()
		defer mu.Unlock()
		tables = append(tables, table)
		return func(_ int, g *graph.Graph) error { return t.Count(j.ctx, count, g) }
	})
	if err != nil {
		return nil, err
	}
	// Sorting by parts uses all threads and can be cancelled.
	var parts [256][]uint64
	for _, table := range tables {
		for _, key := range table.Keys {
			parts[key>>56] = append(parts[key>>56], key)
		}
	}
	err = run.For(ctx, len(parts), func(i int) error {
		slices.Sort(parts[i])
		parts[i] = slices.Compact(parts[i])
		return nil
	})
	return slices.Concat(parts[:]...), err
}

// vector is one graph's features, scaled so that their products are the kernel.
type vector struct {
	kernel *Kernel
	count  feature.Counter
	tally  feature.Tally

	keys   []uint64
	values []float64
}

func (k *Kernel) newVector() *vector {
	v := &vector{kernel: k, count: k.Map.Counter()}
	v.tally.Emit = func(c *color.Counts) error {
		first := len(v.values)
		v.keys, v.values = append(v.keys, c.Keys...), append(v.values, c.Values...)
		for i, w := range c.Weights[:min(len(c.Weights), len(c.Keys))] {
			v.values[first+i] *= math.Sqrt(float64(w))
		}
		return run.Reserve(context.Background(), 48*float64(len(v.keys)), "listing its features", "choose smaller parameters")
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
	rows, room := make([]sparseRow, j.Len()), budget{ctx: ctx}
	err = j.each("counting", func() func(int, *graph.Graph) error {
		v, sorter := k.newVector(), rowSorter{columns: columns}
		return func(i int, g *graph.Graph) error {
			if err := v.set(j.ctx, g); err != nil {
				return err
			}
			rows[i] = sorter.row(v)
			return room.add(12 * len(rows[i].index))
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

type sparseRow struct {
	index  []int32
	values []float64
}

// rowSorter puts vectors in order of columns. It serves one goroutine.
type rowSorter struct {
	columns Columns
	sorted  []uint64 // a column in the upper half, and a place in the vector in the lower
	starts  []int32
	free    sparseRow // rows are cut from large allocations
}

func (s *rowSorter) row(v *vector) sparseRow {
	// Columns rise with colours, which are uniform: after a counting sort by the
	// leading bits, an insertion sort has next to nothing left to do.
	n := len(v.keys)
	shift := 63 - bits.Len(uint(n))
	starts, sorted := run.Zeros(&s.starts, 2<<bits.Len(uint(n))+1), run.Resize(&s.sorted, n)
	for _, key := range v.keys {
		starts[key>>shift+1]++
	}
	var sum int32
	for b, size := range starts {
		sum += size
		starts[b] = sum
	}
	for i, key := range v.keys {
		sorted[starts[key>>shift]] = uint64(i)
		starts[key>>shift]++
	}
	kept := 0
	for _, i := range sorted {
		column := s.columns.Find(v.keys[i])
		if column < 0 {
			continue
		}
		entry, p := uint64(column)<<32|i, kept
		for ; p > 0 && sorted[p-1] > entry; p-- {
			sorted[p] = sorted[p-1]
		}
		sorted[p] = entry
		kept++
	}
	if cap(s.free.index) < kept {
		room := max(kept, min(1<<14, 64*kept))
		s.free = sparseRow{make([]int32, 0, room), make([]float64, 0, room)}
	}
	index, values := s.free.index, s.free.values
	for _, entry := range sorted[:kept] {
		if column, last := int32(entry>>32), len(index)-1; last >= 0 && index[last] == column {
			values[last] += v.values[uint32(entry)]
		} else {
			index, values = append(index, column), append(values, v.values[uint32(entry)])
		}
	}
	s.free = sparseRow{index[len(index):], values[len(values):]}
	return sparseRow{index, values}
}
