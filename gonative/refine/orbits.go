package refine

import (
	"context"
	"math/bits"

	"gonum.org/v1/gonum/stat/combin"

	"lemango/gonative/run"
)

// MaxOrbitK is the largest k for which [Tuples.Orbits] may be used.
const MaxOrbitK = 5

// permutations lists those of k positions, for each k.
var permutations = func() (p [MaxOrbitK + 1][][]int) {
	for k := 2; k <= MaxOrbitK; k++ {
		p[k] = combin.Permutations(k, k)
	}
	return p
}()

// Orbits visits each tuple together with its permutations, in batches.
//
// A tuple's colour determines the colours of its permutations, so in any graph
// these occur equally often. It is enough to count the least of them, least[i],
// which counts[i] tuples of the orbit have, and to know their number, sizes[i].
// That leaves up to k! times less to store and to multiply.
func (r *Tuples) Orbits(ctx context.Context, visit func(least []uint64, counts []float64, sizes []uint16)) error {
	n, orders := r.g.N, permutations[r.K]
	room := n + 256
	least, counts, sizes := run.Resize(&r.orbits.Keys, room)[:0], run.Resize(&r.orbits.Values, room)[:0], run.Resize(&r.orbits.Weights, room)[:0]
	var sizeOf [121]uint16 // by the number of permutations that give the least colour
	for hits := 1; hits <= len(orders); hits++ {
		sizeOf[hits] = uint16(len(orders) / hits)
	}
	err := r.rows(ctx, func(_ int, at []int) {
		// Take the tuples in ascending order. Of the k! permutations of one,
		// repeats give the same tuple, and tied do if its last two are equal.
		repeats, streak := 1, 1
		for j := r.K - 2; j > 0; j-- {
			switch {
			case at[j] < at[j+1]:
				return
			case at[j] == at[j+1]:
				streak++
				repeats *= streak
			default:
				streak = 1
			}
		}
		tied, from, old := repeats*(streak+1), at[1], len(least)
		least, counts, sizes = least[:old+n-from], counts[:old+n-from], sizes[:old+n-from]
		if r.K == 2 {
			keepLesser(least[old:], counts[old:], sizes[old:], r.Colors[from*n+from:], n)
		} else {
			hits := sizes[old:]
			for p, order := range orders {
				index, stride := from*r.strides[order[0]], r.strides[order[0]]
				for j := 1; j < r.K; j++ {
					index += at[j] * r.strides[order[j]]
				}
				keepLeast(least[old:], hits, r.Colors[index:], stride, p == 0)
			}
			first := float64(hits[0]) / float64(tied)
			for i, h := range hits {
				counts[old+i], hits[i] = float64(h)/float64(repeats), sizeOf[h]
			}
			counts[old] = first
		}
		if len(least) > room-n {
			visit(least, counts, sizes)
			least, counts, sizes = least[:0], counts[:0], sizes[:0]
		}
	})
	visit(least, counts, sizes)
	return err
}

// equals and below return 1 or 0, without the branch that random colours would mispredict.
func equals(a, b uint64) uint64 { return below(a^b, 1) }

func below(a, b uint64) uint64 {
	_, borrow := bits.Sub64(a, b, 0)
	return borrow
}

// keepLeast lowers least[i] to colors[i·stride], and counts in hits how often it was met.
func keepLeast(least []uint64, hits []uint16, colors []uint64, stride int, first bool) {
	hits = hits[:len(least)]
	if first {
		for i := range least {
			least[i], hits[i] = colors[i*stride], 1
		}
		return
	}
	for i, old := range least {
		c := colors[i*stride]
		lower := below(c, old)
		least[i], hits[i] = old^(old^c)&-lower, uint16(uint64(hits[i])&(lower-1)+lower+equals(c, old))
	}
}

// keepLesser does all for pairs at once: colors starts on the diagonal of an n by n array.
func keepLesser(least []uint64, counts []float64, sizes []uint16, colors []uint64, n int) {
	counts, sizes = counts[:len(least)], sizes[:len(least)]
	countOf := [2]float64{1, 2}
	for i, a := range colors[:len(least)] {
		b := colors[i*n]
		same := equals(a, b) & 1
		least[i], counts[i], sizes[i] = a^(a^b)&-below(b, a), countOf[same], uint16(2-same)
	}
	counts[0] = 1
}
