package refine

import (
	"context"

	"gonum.org/v1/gonum/stat/combin"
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
	least, counts, sizes := make([]uint64, 0, room), make([]float64, 0, room), make([]uint16, 0, room)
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
		hits := sizes[old:]
		for p, order := range orders {
			index, stride := from*r.strides[order[0]], r.strides[order[0]]
			for j := 1; j < r.K; j++ {
				index += at[j] * r.strides[order[j]]
			}
			keepLeast(least[old:], hits, r.Colors[index:], stride, p == 0)
		}
		first, share := float64(hits[0])/float64(tied), 1/float64(repeats)
		for i, h := range hits {
			counts[old+i], hits[i] = float64(int(float64(h)*share+0.5)), sizeOf[h]
		}
		counts[old] = first
		if len(least) > room-n {
			visit(least, counts, sizes)
			least, counts, sizes = least[:0], counts[:0], sizes[:0]
		}
	})
	visit(least, counts, sizes)
	return err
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
		c, h := colors[i*stride], uint32(hits[i])
		if c == old {
			h++
		}
		if c < old {
			h = 1
		}
		least[i], hits[i] = min(c, old), uint16(h)
	}
}
