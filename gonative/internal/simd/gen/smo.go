package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// argmax tracks a maximum and its index in each of eight lanes.
type argmax struct {
	found                    reg.Register
	value, index, at, stride reg.VecVirtual
}

func newArgmax() argmax {
	a := argmax{arg("found"), YMM(), YMM(), YMM(), avx2.constant32(8)}
	VMOVUPS(at(a.found, 0), a.value)
	VMOVUPS(at(a.found, 32), a.index)
	r := GP64()
	MOVQ(U64(0x0706050403020100), r)
	VMOVQ(r, a.at.AsX())
	VPMOVZXBD(a.at.AsX(), a.at)
	return a
}

func (a argmax) offer(x reg.VecVirtual) {
	const greater = 0x1e
	better := YMM()
	VCMPPS(Imm(greater), a.value, x, better)
	VMAXPS(a.value, x, a.value)
	VBLENDVPS(better, a.at, a.index, a.index)
	VPADDD(a.stride, a.at, a.at)
}

func (a argmax) store() {
	VMOVUPS(a.value, at(a.found, 0))
	VMOVUPS(a.index, at(a.found, 32))
}

// broadcast loads a floating-point argument into all lanes.
func (s isa) broadcast(name string, double bool) reg.VecVirtual {
	v := s.vec()
	address, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	if double {
		VBROADCASTSD(address.Addr, v)
	} else {
		VBROADCASTSS(address.Addr, v)
	}
	return v
}

// smoStep rounds as its twin does, without FMA, so that both take the same path.
func smoStep() {
	function("smoStepAVX2", "func(gradient *float64, rise, fall, falling, a, b *float32, step float64, blocks int, found *byte)")
	g, rise, fall, falling, a, b := arg("gradient"), arg("rise"), arg("fall"), arg("falling"), arg("a"), arg("b")
	step, best, least, i := avx2.broadcast("step", true), newArgmax(), YMM(), GP64()
	VMOVUPS(at(best.found, 64), least)
	XORQ(i, i)
	repeat("block", arg("blocks"), func() {
		halves := [2]reg.VecVirtual{YMM(), YMM()}
		for h, x := range halves {
			d, t := YMM(), YMM()
			VCVTPS2PD(indexed(a, i, 4).Offset(16*h), d)
			VCVTPS2PD(indexed(b, i, 4).Offset(16*h), t)
			VSUBPD(d, t, d)
			VMULPD(step, d, d)
			VADDPD(indexed(g, i, 8).Offset(32*h), d, x)
			VMOVUPD(x, indexed(g, i, 8).Offset(32*h))
			VCVTPD2PSY(x, x.AsX())
		}
		x, t := halves[0], YMM()
		VINSERTF128(Imm(1), halves[1].AsX(), x, x)
		VADDPS(indexed(rise, i, 4), x, t)
		best.offer(t)
		VADDPS(indexed(fall, i, 4), x, x)
		VMOVUPS(x, indexed(falling, i, 4))
		VMINPS(least, x, least)
		ADDQ(Imm(8), i)
	})
	best.store()
	VMOVUPS(least, at(best.found, 64))
	finish()
}

func smoPartner() {
	function("smoPartnerAVX2", "func(falling, diagonal, row *float32, most, self float32, blocks int, found *byte)")
	falling, diagonal, row, i := arg("falling"), arg("diagonal"), arg("row"), GP64()
	most, self := avx2.broadcast("most", false), avx2.broadcast("self", false)
	zero, floor, best := avx2.zero(), avx2.real32(1e-12), newArgmax()
	XORQ(i, i)
	repeat("block", arg("blocks"), func() {
		gain, curvature, t := YMM(), YMM(), YMM()
		VSUBPS(indexed(falling, i, 4), most, gain)
		VMAXPS(zero, gain, gain)
		VMULPS(gain, gain, gain)
		VADDPS(indexed(diagonal, i, 4), self, curvature)
		VMOVUPS(indexed(row, i, 4), t)
		VADDPS(t, t, t)
		VSUBPS(t, curvature, curvature)
		VMAXPS(floor, curvature, curvature)
		VDIVPS(curvature, gain, gain)
		best.offer(gain)
		ADDQ(Imm(8), i)
	})
	best.store()
	finish()
}

func (s isa) constant32(value uint32) reg.VecVirtual {
	r, v := GP32(), s.vec()
	MOVL(U32(value), r)
	VMOVD(r, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

func (s isa) real32(x float32) reg.VecVirtual { return s.constant32(math.Float32bits(x)) }

func subScaled() {
	function("subScaledAVX2", "func(gradient *float64, step float64, row *float32, blocks int)")
	g, row, step := arg("gradient"), arg("row"), avx2.broadcast("step", true)
	repeat("block", arg("blocks"), func() {
		for h := range 2 {
			x, t := YMM(), YMM()
			VCVTPS2PD(at(row, 16*h), t)
			VMULPD(step, t, t)
			VMOVUPD(at(g, 32*h), x)
			VSUBPD(t, x, x)
			VMOVUPD(x, at(g, 32*h))
		}
		ADDQ(Imm(32), row)
		ADDQ(Imm(64), g)
	})
	finish()
}
