package nearest

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"lemango/gonative/color"
)

const colors = 60

// draw returns counts whose low colours are common, and of which some exceed one byte or two.
func draw(r *rand.Rand) (counts [colors]float64) {
	most := []int{1, 3, 40, 900}[r.IntN(4)]
	for c := range counts {
		if r.IntN(1+c*c/8) == 0 {
			counts[c] = float64(r.IntN(most))
		}
	}
	return counts
}

func sparse(dense [colors]float64) (keys []uint64, counts []float64) {
	for c, count := range dense {
		if count > 0 {
			keys, counts = append(keys, color.Mix(uint64(c+1))), append(counts, count)
		}
	}
	return keys, counts
}

func tanimoto(a, b [colors]float64) float64 {
	var least, most float64
	for c := range a {
		least, most = least+min(a[c], b[c]), most+max(a[c], b[c])
	}
	if most == 0 {
		return 0
	}
	return least / most
}

func TestSearchEqualsSortedRow(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 40, blockRows, 4*blockRows + 7} {
		rows, builder := make([][colors]float64, n), NewBuilder(t.Context(), n)
		for j := range rows {
			rows[j] = draw(r)
			keys, counts := sparse(rows[j])
			if err := builder.Set(j, keys, counts); err != nil {
				t.Fatal(err)
			}
		}
		index, err := builder.Finish(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		searcher := index.Searcher()
		for i := range 40 {
			query := draw(r)
			if i%4 == 0 {
				query[0], query[colors/2] = query[0]+0.5, 1.25
			}
			keys, counts := sparse(query)
			row, all := make([]float64, n), make([]Hit, n)
			for j := range rows {
				row[j] = tanimoto(query, rows[j])
				all[j] = Hit{int32(j), row[j]}
			}
			slices.SortFunc(all, bestFirst)
			for _, threshold := range []float64{math.Inf(-1), 0, 0.5, 0.7, 1, 3} {
				want := slices.DeleteFunc(slices.Clone(all), func(h Hit) bool { return h.Similarity < threshold || h.Row == 3 })
				for _, wanted := range []int{1, 10, math.MaxInt} {
					indexed, scanned := NewBest(wanted, threshold, 3), NewBest(wanted, threshold, 3)
					searcher.Add(nil, nil, NewBest(1, 0, -1))
					searcher.Add(keys, counts, indexed)
					if err := searcher.Search(t.Context()); err != nil {
						t.Fatal(err)
					}
					OfferRow(scanned, row)
					if best := want[:min(wanted, len(want))]; !slices.Equal(indexed.Hits(), best) || !slices.Equal(scanned.Hits(), best) {
						t.Fatalf("%d rows, query %d: the best %d from %v differ", n, i, wanted, threshold)
					}
				}
			}
		}
	}
}

func TestOnlyWholeCountsAreIndexed(t *testing.T) {
	for _, count := range []float64{0.5, 1<<24 + 1, math.NaN()} {
		if err := NewBuilder(t.Context(), 1).Set(0, []uint64{1}, []float64{count}); !errors.Is(err, ErrNotWhole) {
			t.Errorf("%v gave %v", count, err)
		}
	}
}
