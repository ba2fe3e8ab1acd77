package simd

import "lemango/gonative/color"

// Lanes is the multiple to which [Combine] rounds its length up.
const Lanes = 8

// Term is a row of colours and its multiplier.
type Term struct {
	Row    []uint64
	Factor uint64
}

// Padded rounds n up to a multiple of [Lanes].
func Padded(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }

// Combine sets dst[i] = color.Mix(base[i] + Σ t.Factor·t.Row[i]) for all i below
// Padded(n). Every slice must be that long, and there must be a term.
func Combine(dst, base []uint64, terms []Term, n int) {
	if n = Padded(n); n > 0 {
		combine(dst[:n], base[:n], terms)
	}
}

func combinePlain(dst, base []uint64, terms []Term) {
	for i := 0; i < len(dst); i += Lanes {
		sums := [Lanes]uint64(base[i:])
		for _, t := range terms {
			for j, c := range (*[Lanes]uint64)(t.Row[i:]) {
				sums[j] += t.Factor * c
			}
		}
		for j, sum := range sums {
			dst[i+j] = color.Mix(sum)
		}
	}
}

// RangeSums sets sums[v] = Σ factors[a]·colors[index[a]] over start[v] ≤ a < start[v+1],
// where no factors mean 1. The caller vouches for the indices, and prefix is
// scratch memory for len(index)+1 numbers, of which the first is 0.
//
// The sums are differences of one running sum, since a loop per range would end
// in a mispredicted branch.
func RangeSums(sums, prefix, colors, factors []uint64, start, index []int32) {
	if len(index) == 0 {
		clear(sums)
		return
	}
	rangeSums(sums, prefix[:len(index)+1], colors, factors, start[:len(sums)+1], index)
}

func rangeSumsPlain(sums, prefix, colors, factors []uint64, start, index []int32) {
	var sum uint64
	for a, w := range index {
		if len(factors) > 0 {
			sum += factors[a] * colors[w]
		} else {
			sum += colors[w]
		}
		prefix[a+1] = sum
	}
	for v := range sums {
		sums[v] = prefix[start[v+1]] - prefix[start[v]]
	}
}
