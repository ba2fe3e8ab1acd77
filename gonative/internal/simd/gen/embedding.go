package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// waves takes h, the sine of half the angle, and its cosine k from their Taylor
// series. The angle's sine is then 2·h·k, and its cosine 1 − 2·h².
func (s isa) waves() {
	function("addWaves"+s.name, "func(cos, sin *float64, turns *float32, count int)")
	cos, sin, turns := arg("cos"), arg("sin"), arg("turns")
	const terms = 11
	var series [terms]reg.VecVirtual // of πr: even terms for the cosine, odd ones for the sine
	for i := range series {
		sign := float64(1 - i&2)
		series[i] = s.real32(float32(sign * math.Pow(math.Pi, float64(i)) / math.Gamma(float64(i+1))))
	}
	accumulate := func(to reg.Register, x reg.VecVirtual) {
		wide := s.vec()
		for half := range 2 {
			if s == avx512 {
				VEXTRACTF32X8(Imm(uint64(half)), x, wide.AsY())
				VCVTPS2PD(wide.AsY(), wide)
			} else {
				VEXTRACTF128(Imm(uint64(half)), x, wide.AsX())
				VCVTPS2PD(wide.AsX(), wide)
			}
			VADDPD(at(to, half*s.bytes), wide, wide)
			VMOVUPD(wide, at(to, half*s.bytes))
		}
		ADDQ(U32(2*s.bytes), to)
	}
	repeat("vector", arg("count"), func() {
		r, square := s.vec(), s.vec()
		VMOVUPS(at(turns, 0), r)
		if s == avx512 {
			VRNDSCALEPS(Imm(0), r, square)
		} else {
			VROUNDPS(Imm(0), r, square)
		}
		VSUBPS(square, r, r)
		VMULPS(r, r, square)
		horner := func(last int) reg.VecVirtual {
			sum := s.vec()
			VMOVAPS(series[last], sum)
			for i := last - 2; i >= 0; i -= 2 {
				VFMADD213PS(series[i], square, sum)
			}
			return sum
		}
		k, h := horner(terms-1), horner(terms-2)
		VMULPS(r, h, h)
		VADDPS(h, h, r)
		VMULPS(r, k, k)
		VFNMADD213PS(series[0], r, h)
		accumulate(cos, h)
		accumulate(sin, k)
		ADDQ(Imm(uint64(s.bytes)), turns)
	})
	finish()
}

func (s isa) order() {
	function("order"+s.name, "func(low, high *float32, count int)")
	s.eachVector([]string{"low", "high"}, func(v []Mem) {
		a, b, least := s.vec(), s.vec(), s.vec()
		VMOVUPS(v[0], a)
		VMOVUPS(v[1], b)
		VMINPS(a, b, least)
		VMAXPS(a, b, b)
		VMOVUPS(least, v[0])
		VMOVUPS(b, v[1])
	})
}
