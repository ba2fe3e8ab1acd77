// Package gram turns counts of colours into kernel matrices. It knows nothing
// of graphs: a row is whatever was counted.
//
// A product takes three steps.
//
//  1. A [Store] collects the counts in blocks of consecutive rows, each sorted
//     into 256 buckets by colour. Blocks beyond its budget go to a temporary file.
//  2. Each bucket, small enough for the cache, is grouped into columns. Most
//     colours occur in one row and touch only the diagonal, which step 1 has
//     already summed. A few occur in so many rows that they cause nearly all
//     the multiplications, and are packed into dense panels. The rest become
//     inverted lists.
//  3. Each band of rows adds its lists and then its dense tiles. The caller
//     finishes it with [Norms] and [Mirror] while it is in cache.
//
// If the columns of all buckets do not fit at once, steps 2 and 3 run in passes.
// All sums are float64, so whole numbers are exact up to 2⁵³, and their order
// does not depend on the number of threads.
package gram

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/color"
	"lemango/gonative/run"
)

const (
	buckets      = 256
	blockRecords = 1 << 16 // a megabyte
	blockRows    = 256
	// wideFlag marks a value that is an index into its block's wide values.
	wideFlag = 1 << 31
)

// record is one count of one row.
type record struct {
	key    uint64
	value  uint32
	weight uint16
	row    uint8 // within the block
}

const recordBytes = int(unsafe.Sizeof(record{}))

func bytesOf(records []record) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(records))), len(records)*recordBytes)
}

type block struct {
	first, sequence int // its first row, and its place among its writer's blocks
	start           [buckets + 1]uint32
	records         []record  // nil if they are in the file
	offset          int64     // where they are in the file
	wide            []float64 // counts that are no small whole numbers, and histograms
}

// Store holds the counts of a fixed number of rows. Fill it through writers,
// call [Store.Finish], and [Store.Close] it after use.
type Store struct {
	// Self is each row's sum with itself.
	Self []float64

	join       Join
	budget     *Budget
	createFile func() (*run.TempFile, error)

	mu      sync.Mutex
	writers []*Writer
	blocks  []*block
	wide    run.Ledger // these values are never spilled
	file    *run.TempFile
	spilled int64
}

// NewStore returns an empty store.
func NewStore(ctx context.Context, budget *Budget, rows int, join Join) *Store {
	wide := run.NewLedger(ctx, 1, "holding the features", "take fewer graphs at a time, or fewer steps")
	createFile := func() (*run.TempFile, error) { return run.CreateTemp(ctx) }
	return &Store{Self: make([]float64, rows), join: join, budget: budget, createFile: createFile, wide: wide}
}

// Rows returns the number of rows.
func (s *Store) Rows() int { return len(s.Self) }

// Close frees the records, and removes the temporary file if there is one.
func (s *Store) Close() {
	s.blocks = nil
	if s.file != nil {
		_ = s.file.Close() // nothing will read it again
		s.file = nil
	}
}

// Writer adds counts to a store. It serves one goroutine.
type Writer struct {
	store          *Store
	first, row     int
	sequence       int
	buffer, sorted []record
	wide           []float64
	slab           []record // what blocks are cut from
	written        int
	divided        color.Counts
}

// Writer returns a new writer.
func (s *Store) Writer() *Writer {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writers = append(s.writers, &Writer{store: s, row: -1})
	return s.writers[len(s.writers)-1]
}

// Begin directs the counts that follow to a row that no writer has begun before.
func (w *Writer) Begin(row int) (err error) {
	if row != w.row+1 || row-w.first >= blockRows {
		err = w.flush()
		w.first = row
	}
	w.row = row
	return err
}

// Add adds a batch to the current row.
func (w *Writer) Add(c *color.Counts) error {
	join, transports := &w.store.join, w.store.join.transports()
	if c.Divisor != 0 && join.Scaled() {
		values := floats.ScaleTo(run.Resize(&w.divided.Values, len(c.Values)), c.Factor(), c.Values)
		w.divided = color.Counts{Keys: c.Keys, Values: values, Weights: c.Weights}
		c = &w.divided
	}
	for done := 0; done < len(c.Keys); {
		n, old := min(len(c.Keys)-done, blockRecords-len(w.buffer)), len(w.buffer)
		w.buffer = slices.Grow(w.buffer, n)[:old+n]
		fresh := w.buffer[old:]
		model := record{weight: 1, row: uint8(w.row - w.first)}
		keys, values := c.Keys[done:][:len(fresh)], c.Values[done:][:len(fresh)]
		for i := range fresh {
			fresh[i] = model
			fresh[i].key, fresh[i].value = keys[i], uint32(int32(values[i]))&^wideFlag
			if float64(int32(fresh[i].value)) != values[i] || transports {
				fresh[i].value = uint32(len(w.wide)) | wideFlag
				w.wide = join.appendHistogram(w.wide, c.Values[(done+i)*join.width():][:join.width()])
			}
		}
		if len(c.Weights) > 0 {
			for i, weight := range c.Weights[done:][:len(fresh)] {
				fresh[i].weight = weight
			}
		}
		done += n
		if len(w.buffer) == blockRecords || len(w.wide) > 1<<20 {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	w.store.Self[w.row] += join.Self(c)
	return nil
}

// flush turns the buffer into a block.
func (w *Writer) flush() error {
	if len(w.buffer) == 0 {
		return nil
	}
	b := &block{first: w.first, sequence: w.sequence, wide: slices.Clone(w.wide)}
	spill, err := w.store.admit(b, len(w.buffer))
	if err != nil {
		return err
	}
	for _, r := range w.buffer {
		b.start[r.key%buckets+1]++
	}
	for i := range buckets {
		b.start[i+1] += b.start[i]
	}
	var sorted []record
	if spill {
		sorted = run.Resize(&w.sorted, len(w.buffer))
	} else {
		if len(w.slab) < len(w.buffer) { // slabs grow, until they get huge pages
			w.slab = run.Make[record](max(len(w.buffer), min(w.written, 16*blockRecords)))
		}
		sorted, w.slab, w.written = w.slab[:len(w.buffer)], w.slab[len(w.buffer):], w.written+len(w.buffer)
		b.records = sorted
	}
	next := b.start
	for _, r := range w.buffer {
		sorted[next[r.key%buckets]] = r
		next[r.key%buckets]++
	}
	w.buffer, w.wide, w.first, w.sequence = w.buffer[:0], w.wide[:0], w.row, w.sequence+1
	if spill {
		_, err = w.store.file.WriteAt(bytesOf(sorted), b.offset)
	}
	return spillError(err)
}

// admit lists a block of n records, and reports whether they go to the file.
func (s *Store) admit(b *block, n int) (spill bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blocks = append(s.blocks, b)
	if err := s.wide.Add(8 * len(b.wide)); err != nil {
		return false, err
	}
	if s.budget.claim(&s.budget.records, float64(n*recordBytes), s.budget.usual) {
		return false, nil
	}
	if s.file == nil {
		if s.file, err = s.createFile(); err != nil {
			return false, spillError(err)
		}
	}
	b.offset, s.spilled = s.spilled, s.spilled+int64(n*recordBytes)
	return true, nil
}

func spillError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: the features do not fit in memory, and the temporary folder cannot take them (%w); set TMPDIR to one with room, or use SampledWL",
		run.ErrTooLarge, err)
}

// Finish ends the writing.
func (s *Store) Finish() error {
	for _, w := range s.writers {
		if err := w.flush(); err != nil {
			return err
		}
	}
	s.writers = nil
	slices.SortFunc(s.blocks, func(a, b *block) int { return cmp.Or(a.first-b.first, a.sequence-b.sequence) })
	return nil
}

// sizes returns the number of records in each bucket.
func (s *Store) sizes() (sizes [buckets]int) {
	for _, b := range s.blocks {
		for i := range sizes {
			sizes[i] += int(b.start[i+1] - b.start[i])
		}
	}
	return sizes
}

// records returns their number in the buckets lo to hi-1.
func (s *Store) records(lo, hi int) (total float64) {
	for _, b := range s.blocks {
		total += float64(b.start[hi] - b.start[lo])
	}
	return total
}
