// Package color defines colours: 64-bit hashes of their own content.
//
// A colour needs no dictionary, so every graph is refined alone, on any thread
// or machine, and gets the same colours in any company. A sequence is hashed
// with [Join]. A multiset is the sum of its members' colours, which is safe
// because those are already mixed; the sum is mixed again before further use.
//
// Colours are the columns of saved feature maps. The functions here are
// therefore part of the file format, and tests pin their values.
package color

// Mix is a bijection of 64-bit values in which each input bit flips about half
// of the output bits: the SplitMix64 step (Steele, Lea and Flood, 2014). It
// does not fix zero.
func Mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Join returns the colour of the ordered pair (a, b). Either may be unmixed,
// such as a small integer.
func Join(a, b uint64) uint64 { return Mix(Mix(a) + b*0xd1342543de82ef95) }

// Text returns the colour of a string.
func Text(s string) uint64 {
	h := Mix(uint64(len(s)))
	for i := range len(s) {
		h = Mix(h ^ uint64(s[i]))
	}
	return h
}

// Factor returns the odd multiplier that marks a term of a sum as playing the
// given role, so that Σ Factor(role)·colour hashes a multiset of (role, colour).
func Factor(role uint64) uint64 { return Mix(role^0x5851f42d4c957f2d) | 1 }

var firstFactor, secondFactor, thirdFactor = Factor(1), Factor(2), Factor(3)

// Triple returns the colour of an ordered triple, of which the first two are colours.
func Triple(a, b, c uint64) uint64 { return Mix(firstFactor*a + secondFactor*b + thirdFactor*c) }

// Sum returns the colour of a multiset of colours.
func Sum(colors []uint64) uint64 {
	var sum uint64
	for _, c := range colors {
		sum += c
	}
	return Mix(sum)
}
