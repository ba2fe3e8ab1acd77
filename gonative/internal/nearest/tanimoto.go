package nearest

import (
	"context"
	"math"
	"slices"
	"sort"

	"lemango/gonative/color"
	"lemango/gonative/internal/simd"
)

// blockRows is the number of rows whose sums are held at a time, in the first-level cache.
const blockRows = 16 * simd.MinimaRows

// Tanimoto finds rows of whole counts by Σ min / Σ max. With the sizes a and b,
// which are the sums of the counts, and the overlap o = Σ min, that is
//
//	o / (a + b − o)  ≤  min(a, b) / max(a, b).
//
// So the rows are ranked by size and cut into blocks, and a query skips the blocks
// that cannot reach its floor. In the others it sums all overlaps, reading only its
// own colours: common ones as columns of bytes, and rare ones as inverted lists.
// Sums of whole numbers are exact, so the results equal those of a matrix.
//
// A query takes time linear in the number of rows, at most. Nothing modifies the index.
type Tanimoto struct {
	rows  []int32   // by rank
	sizes []float64 // by rank, increasing

	colors   color.Table
	columns  []int32 // by colour: its place among the common ones, or -1
	width    int     // the number of common colours
	bytes    []uint8 // by block, column and rank
	starts   []int   // by colour: where its list begins
	postings []posting
}

// posting is an entry of an inverted list. Lists are in order of ranks.
type posting struct {
	rank  int32
	count float32
}

// eachLayer splits a count into what fits a byte and, under another colour, the rest.
// The minimum of two counts is the sum of their layers' minima.
func eachLayer(keys []uint64, counts []float64, visit func(key uint64, count float64)) {
	for i, count := range counts {
		visit(keys[i], min(count, math.MaxUint8))
		if count > math.MaxUint8 {
			visit(color.Join(keys[i], math.MaxUint64), count-math.MaxUint8)
		}
	}
}

func (t *Tanimoto) blocks() int { return (len(t.rows) + blockRows - 1) / blockRows }

// Searcher runs a group of queries after another, for one goroutine. A group takes each
// block in turn, which so comes from memory once and then serves from the cache.
type Searcher struct {
	index    *Tanimoto
	queries  []query
	overlaps [blockRows]float64
}

// GroupSize is a number of queries that makes up for loading a block.
const GroupSize = 64

// query holds a query's colours in the form in which the index has them.
type query struct {
	collector Collector
	size      float64
	home      int           // the block with rows of that size
	whole     []simd.Capped // its common colours
	fractions []fraction    // those of them whose counts are not whole
	lists     []cursor
	next      int // the block at which the cursors stand, or -1
}

type fraction struct {
	start int
	count float64
}

// cursor walks along the list of one of the query's rare colours.
type cursor struct {
	all, rest []posting
	count     float64
}

// Searcher returns a new searcher.
func (t *Tanimoto) Searcher() *Searcher { return &Searcher{index: t} }

// Add puts a query into the group, given its counts under distinct, mixed keys.
func (s *Searcher) Add(keys []uint64, counts []float64, c Collector) {
	s.queries = slices.Grow(s.queries, 1)[:len(s.queries)+1]
	t, q := s.index, &s.queries[len(s.queries)-1]
	*q = query{collector: c, whole: q.whole[:0], fractions: q.fractions[:0], lists: q.lists[:0], next: -1}
	eachLayer(keys, counts, func(key uint64, count float64) {
		q.size += count
		id := t.colors.Find(key)
		if id < 0 {
			return
		}
		start := int(t.columns[id]) * blockRows
		switch {
		case start < 0:
			q.lists = append(q.lists, cursor{all: t.postings[t.starts[id]:t.starts[id+1]], count: count})
		case count == math.Trunc(count):
			q.whole = append(q.whole, simd.Capped{Start: uint32(start), Cap: uint8(min(count, math.MaxUint8))})
		default:
			q.fractions = append(q.fractions, fraction{start, count})
		}
	})
	q.home = sort.SearchFloat64s(t.sizes, q.size) / blockRows
}

// Search offers the rows to the group's collectors, and begins a new group. Each query goes
// up from the rows of its own size, which raise its floor soonest, and then takes the smaller ones.
func (s *Searcher) Search(ctx context.Context) error {
	for _, larger := range []bool{true, false} {
		for block := 0; block < s.index.blocks() && ctx.Err() == nil; block++ {
			for i := range s.queries {
				if q := &s.queries[i]; (block >= q.home) == larger {
					s.searchBlock(q, block)
				}
			}
		}
	}
	s.queries = s.queries[:0]
	return ctx.Err()
}

func (s *Searcher) searchBlock(q *query, block int) {
	lo, hi := block*blockRows, min((block+1)*blockRows, len(s.index.rows))
	sizes := s.index.sizes[lo:hi]
	// A similarity of f needs an overlap of f·(a + b) / (1 + f). The slack is for rounding.
	needed := func(size float64) float64 {
		floor := min(max(q.collector.Floor(), 0), 2)
		return floor * (q.size + size) / (1 + floor) * (1 - 1e-9)
	}
	closest := min(max(q.size, sizes[0]), sizes[len(sizes)-1])
	if min(q.size, closest) < needed(closest) {
		return
	}
	clear(s.overlaps[:])
	s.addColumns(q, block)
	s.addLists(q, block)
	overlaps := s.overlaps[:len(sizes)]
	for j := 0; j < len(sizes); j++ {
		least := needed(sizes[j]) // and no less for the larger rows that follow
		if overlaps[j] < least {
			j += simd.FirstAtLeast(overlaps[j:], least)
			if j == len(sizes) {
				return
			}
		}
		similarity := 0.0
		if overlaps[j] > 0 {
			similarity = overlaps[j] / (q.size + sizes[j] - overlaps[j])
		}
		q.collector.Offer(s.index.rows[lo+j], similarity)
	}
}

func (s *Searcher) addColumns(q *query, block int) {
	bytes := s.index.bytes[block*s.index.width*blockRows:]
	first, total := 0, 0
	for i, column := range q.whole {
		if total+int(column.Cap) > math.MaxUint8 {
			simd.AddMinima(s.overlaps[:], bytes, q.whole[first:i])
			first, total = i, 0
		}
		total += int(column.Cap)
	}
	simd.AddMinima(s.overlaps[:], bytes, q.whole[first:])
	for _, f := range q.fractions {
		for j, count := range bytes[f.start:][:blockRows] {
			s.overlaps[j] += min(f.count, float64(count))
		}
	}
}

func (s *Searcher) addLists(q *query, block int) {
	lo := block * blockRows
	for i := range q.lists {
		list := &q.lists[i]
		if q.next != block {
			list.rest = list.all[sort.Search(len(list.all), func(p int) bool { return int(list.all[p].rank) >= lo }):]
		}
		rest, count := list.rest, list.count
		for len(rest) > 0 && int(rest[0].rank) < lo+blockRows {
			s.overlaps[uint32(rest[0].rank)%blockRows] += min(count, float64(rest[0].count))
			rest = rest[1:]
		}
		list.rest = rest
	}
	q.next = block + 1
}
