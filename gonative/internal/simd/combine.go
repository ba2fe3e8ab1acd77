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
