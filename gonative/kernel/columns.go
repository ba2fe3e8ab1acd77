package kernel

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync"

	"lemango/gonative/color"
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

func (c Columns) check() error {
	if c.Hashed < 0 || c.Len() > math.MaxInt32 {
		return fmt.Errorf("n_features must be between 1 and %d, not %d", math.MaxInt32, c.Hashed)
	}
	return nil
}

// Vocabulary returns the colours of the graphs' features, in increasing order.
func (f *Fitted) Vocabulary(ctx context.Context, graphs *graph.Collection) ([]uint64, error) {
	vs, err := f.vectors(ctx, graphs, Columns{})
	if err != nil {
		return nil, err
	}
	var (
		mu     sync.Mutex
		tables []*color.Table
	)
	room := featureLedger(ctx)
	err = vs.each(ctx, "counting", func() func(int, vector) error {
		table, ids := &color.Table{}, []int32(nil)
		mu.Lock()
		defer mu.Unlock()
		tables = append(tables, table)
		return func(_ int, v vector) error {
			keys, before := v.entries().keys, table.Len()
			table.Number(keys, run.Resize(&ids, len(keys)))
			return room.Add(24 * (table.Len() - before))
		}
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
