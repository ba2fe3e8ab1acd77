// Package nearest finds the rows that are most similar to a query. It knows
// nothing of graphs: a row is whatever was counted.
package nearest

import (
	"cmp"
	"slices"

	"lemango/gonative/internal/simd"
)

// Collector receives the similarities of one query.
type Collector interface {
	// Floor returns the least similarity that is still of interest. It never falls.
	Floor() float64
	// Offer is called once for each row that reaches the floor, and perhaps for others, in any order.
	Offer(row int32, similarity float64)
}

// OfferRow passes a query's similarities to all rows on to c.
func OfferRow(c Collector, similarities []float64) {
	for j := 0; ; j++ {
		j += simd.FirstAtLeast(similarities[j:], c.Floor())
		if j == len(similarities) {
			return
		}
		c.Offer(int32(j), similarities[j])
	}
}

// Hit is a row with its similarity.
type Hit struct {
	Row        int32
	Similarity float64
}

// bestFirst breaks ties by the lower row.
func bestFirst(a, b Hit) int {
	if a.Similarity != b.Similarity {
		return cmp.Compare(b.Similarity, a.Similarity)
	}
	return int(a.Row - b.Row)
}

// Best is the [Collector] of the most similar rows. It lets twice as many gather
// as are wanted, and then drops the worse half, which raises its floor.
type Best struct {
	wanted  int
	floor   float64
	without int32
	hits    []Hit
}

// NewBest keeps at most so many rows, at least one, of those that reach the
// threshold. It leaves out the row without, which may be -1.
func NewBest(wanted int, threshold float64, without int) *Best {
	return &Best{wanted: wanted, floor: threshold, without: int32(without)}
}

// Floor implements [Collector].
func (b *Best) Floor() float64 { return b.floor }

// Offer implements [Collector].
func (b *Best) Offer(row int32, similarity float64) {
	if similarity < b.floor || row == b.without {
		return
	}
	b.hits = append(b.hits, Hit{row, similarity})
	if len(b.hits)/2 >= b.wanted {
		b.hits = b.Hits()
		b.floor = b.hits[b.wanted-1].Similarity
	}
}

// Hits returns the rows that are kept, best first. Of equal ones, the lower comes first.
func (b *Best) Hits() []Hit {
	slices.SortFunc(b.hits, bestFirst)
	return b.hits[:min(len(b.hits), b.wanted)]
}
