package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachVector emits a loop over the vectors of the named arrays.
func (s isa) eachVector(names []string, body func(vectors []Mem)) {
	i, vectors := GP64(), make([]Mem, len(names))
	for j, name := range names {
		vectors[j] = indexed(arg(name), i, 1)
	}
	XORQ(i, i)
	repeat("vector", arg("count"), func() {
		body(vectors)
		ADDQ(Imm(uint64(s.bytes)), i)
	})
	finish()
}

// elementwise emits the activations, their slopes, and the sums of products.
func (s isa) elementwise() {
	s.elu()
	s.relu()
	s.tanh()
	s.slope("eluBack", func(y, one, slope reg.VecVirtual) {
		VADDPS(one, y, slope)
		VMINPS(slope, one, slope)
	})
	s.slope("reluBack", func(y, one, slope reg.VecVirtual) {
		VCVTDQ2PS(y, slope) // read as an integer, a positive y is at least 1, and −0 is negative
		VMINPS(slope, one, slope)
		VMAXPS(slope, s.zero(), slope)
	})
	s.slope("tanhBack", func(y, one, slope reg.VecVirtual) {
		VMOVAPS(one, slope)
		VFNMADD231PS(y, y, slope)
	})
	s.slope("sigmoidBack", func(y, _, slope reg.VecVirtual) {
		VMOVAPS(y, slope)
		VFNMADD231PS(y, y, slope)
	})
	s.addScaled()
	s.addProduct()
}

// expm1 loads its constants, and returns what replaces r ≤ 0 by exp(r) − 1, in the way of package simd's expm1.
func (s isa) expm1(one reg.VecVirtual) func(r reg.VecVirtual) {
	const rounder = 1<<23 + 1<<22 + 127 // adding it rounds, and leaves the exponent of 2ⁿ in the low bits
	floor, log2e, round := s.real32(-30), s.real32(math.Log2E), s.real32(rounder)
	var series []reg.VecVirtual
	for degree, term := 1, 1.0; degree <= 6; degree++ {
		term *= math.Ln2 / float64(degree)
		series = append(series, s.real32(float32(term)))
	}
	return func(r reg.VecVirtual) {
		n, q := s.vec(), s.vec()
		VMAXPS(r, floor, r)
		VMULPS(log2e, r, r)
		VADDPS(round, r, n)
		VSUBPS(round, n, q)
		VSUBPS(q, r, r)
		VPSLLD(Imm(23), n, n)
		VMOVAPS(series[5], q)
		for degree := 4; degree >= 0; degree-- {
			VFMADD213PS(series[degree], r, q)
		}
		VMULPS(r, q, q)
		VSUBPS(one, n, r)
		VFMADD231PS(n, q, r)
	}
}

func (s isa) elu() {
	function("elu"+s.name, "func(x *float32, count int)")
	zero, expm1 := s.zero(), s.expm1(s.real32(1))
	s.eachVector([]string{"x"}, func(v []Mem) {
		negative, positive := s.vec(), s.vec()
		VMINPS(v[0], zero, negative)
		expm1(negative)
		VMAXPS(v[0], zero, positive)
		VADDPS(positive, negative, negative)
		VMOVUPS(negative, v[0])
	})
}

func (s isa) relu() {
	function("relu"+s.name, "func(x *float32, count int)")
	zero := s.zero()
	s.eachVector([]string{"x"}, func(v []Mem) {
		y := s.vec()
		VMAXPS(v[0], zero, y) // a NaN passes through
		VMOVUPS(y, v[0])
	})
}

// tanh takes tanh(−|x|) as e / (e + 2) with e = exp(−2|x|) − 1, and gives it the sign of x.
func (s isa) tanh() {
	function("tanh"+s.name, "func(x *float32, count int)")
	one, sign := s.real32(1), s.constant32(1<<31)
	expm1 := s.expm1(one)
	s.eachVector([]string{"x"}, func(v []Mem) {
		e, t := s.vec(), s.vec()
		VORPS(v[0], sign, e)
		VADDPS(e, e, e)
		expm1(e)
		VADDPS(one, e, t)
		VADDPS(one, t, t)
		VDIVPS(t, e, e)
		VANDNPS(e, sign, e)
		VANDPS(v[0], sign, t)
		VORPS(t, e, e)
		VMOVUPS(e, v[0])
	})
}

// slope multiplies d by an activation's slope, which emit finds from its output y.
func (s isa) slope(name string, emit func(y, one, slope reg.VecVirtual)) {
	function(name+s.name, "func(d, y *float32, count int)")
	one := s.real32(1)
	s.eachVector([]string{"d", "y"}, func(v []Mem) {
		y, slope := s.vec(), s.vec()
		VMOVUPS(v[1], y)
		emit(y, one, slope)
		VMULPS(v[0], slope, slope)
		VMOVUPS(slope, v[0])
	})
}

func (s isa) addScaled() {
	function("addScaled"+s.name, "func(y, x *float32, count int, factor float32)")
	factor := s.broadcast("factor", false)
	s.eachVector([]string{"y", "x"}, func(v []Mem) {
		y := s.vec()
		VMOVUPS(v[0], y)
		VFMADD231PS(v[1], factor, y)
		VMOVUPS(y, v[0])
	})
}

func (s isa) addProduct() {
	function("addProduct"+s.name, "func(y, a, b *float32, count int)")
	s.eachVector([]string{"y", "a", "b"}, func(v []Mem) {
		y, a := s.vec(), s.vec()
		VMOVUPS(v[0], y)
		VMOVUPS(v[1], a)
		VFMADD231PS(v[2], a, y)
		VMOVUPS(y, v[0])
	})
}
