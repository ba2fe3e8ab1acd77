package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// argmax tracks a maximum and its index in each lane.
type argmax struct {
	isa
	found                    reg.Register
	value, index, at, stride reg.VecVirtual
}

func (s isa) newArgmax() argmax {
	a := argmax{s, arg("found"), s.vec(), s.vec(), s.vec(), s.constant32(uint32(s.bytes / 4))}
	VBROADCASTSS(at(a.found, 0), a.index)
	VBROADCASTSS(at(a.found, 4), a.value)
	r := GP64()
	MOVQ(U64(0x0706050403020100), r)
	VMOVQ(r, a.at.AsX())
	MOVQ(U64(0x0f0e0d0c0b0a0908), r)
	VPINSRQ(Imm(1), r, a.at.AsX(), a.at.AsX())
	VPMOVZXBD(a.at.AsX(), a.at)
	return a
}

// where copies from to to in the lanes in which x is greater than y.
func (s isa) where(x, y, from, to reg.VecVirtual) {
	const greater = 0x1e
	if s == avx512 {
		mask := K()
		VCMPPS(Imm(greater), y, x, mask)
		VMOVAPS(from, mask, to)
		return
	}
	mask := YMM()
	VCMPPS(Imm(greater), y, x, mask)
	VBLENDVPS(mask, from, to, to)
}

func (a argmax) offer(x reg.VecVirtual) {
	a.where(x, a.value, a.at, a.index)
	VMAXPS(a.value, x, a.value)
	VPADDD(a.stride, a.at, a.at)
}

// reduce returns a vector whose first lane combines all lanes of x.
func (s isa) reduce(combine func(...Op), x reg.VecVirtual) reg.Register {
	all, t := s.vec(), s.vec()
	VMOVAPS(x, all)
	if s == avx512 {
		VEXTRACTF64X4(Imm(1), all, t.AsY())
		combine(t.AsY(), all.AsY(), all.AsY())
	}
	VEXTRACTF128(Imm(1), all.AsY(), t.AsX())
	combine(t.AsX(), all.AsX(), all.AsX())
	for _, shuffle := range []uint64{0x4e, 0xb1} {
		VPSHUFD(Imm(shuffle), all.AsX(), t.AsX())
		combine(t.AsX(), all.AsX(), all.AsX())
	}
	return all.AsX()
}

// store writes the maximum and the least index among the lanes that have it.
func (a argmax) store() {
	most := a.vec()
	VBROADCASTSS(a.reduce(VMAXPS, a.value), most)
	VMOVSS(most.AsX(), at(a.found, 4))
	a.where(most, a.value, a.constant32(math.MaxUint32), a.index)
	VMOVSS(a.reduce(VPMINUD, a.index), at(a.found, 0))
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
func (s isa) smoStep() {
	function("smoStep"+s.name, "func(gradient *float64, rise, fall, falling, a, b *float32, step float64, count int, found *int32)")
	g, rise, fall, falling, a, b := arg("gradient"), arg("rise"), arg("fall"), arg("falling"), arg("a"), arg("b")
	step, best, least, i := s.broadcast("step", true), s.newArgmax(), s.vec(), GP64()
	VBROADCASTSS(at(best.found, 8), least)
	XORQ(i, i)
	repeat("vector", arg("count"), func() {
		halves := s.vecs(2)
		for h, x := range halves {
			d, t := s.vec(), s.vec()
			VCVTPS2PD(indexed(a, i, 4).Offset(s.bytes/2*h), d)
			VCVTPS2PD(indexed(b, i, 4).Offset(s.bytes/2*h), t)
			VSUBPD(d, t, d)
			VMULPD(step, d, d)
			VADDPD(indexed(g, i, 8).Offset(s.bytes*h), d, x)
			VMOVUPD(x, indexed(g, i, 8).Offset(s.bytes*h))
		}
		x, t := halves[0], s.vec()
		if s == avx512 {
			VCVTPD2PS(x, x.AsY())
			VCVTPD2PS(halves[1], t.AsY())
			VINSERTF64X4(Imm(1), t.AsY(), x, x)
		} else {
			VCVTPD2PSY(x, x.AsX())
			VCVTPD2PSY(halves[1], t.AsX())
			VINSERTF128(Imm(1), t.AsX(), x, x)
		}
		VADDPS(indexed(rise, i, 4), x, t)
		best.offer(t)
		VADDPS(indexed(fall, i, 4), x, x)
		VMOVUPS(x, indexed(falling, i, 4))
		VMINPS(least, x, least)
		ADDQ(Imm(uint64(s.bytes/4)), i)
	})
	best.store()
	VMOVSS(s.reduce(VMINPS, least), at(best.found, 8))
	finish()
}

func (s isa) smoPartner() {
	function("smoPartner"+s.name, "func(falling, diagonal, row *float32, most, self float32, count int, found *int32)")
	falling, diagonal, row, i := arg("falling"), arg("diagonal"), arg("row"), GP64()
	most, self := s.broadcast("most", false), s.broadcast("self", false)
	zero, floor, best := s.zero(), s.real32(1e-12), s.newArgmax()
	XORQ(i, i)
	repeat("vector", arg("count"), func() {
		gain, curvature, t := s.vec(), s.vec(), s.vec()
		VSUBPS(indexed(falling, i, 1), most, gain)
		VMAXPS(zero, gain, gain)
		VMULPS(gain, gain, gain)
		VADDPS(indexed(diagonal, i, 1), self, curvature)
		VMOVUPS(indexed(row, i, 1), t)
		VADDPS(t, t, t)
		VSUBPS(t, curvature, curvature)
		VMAXPS(floor, curvature, curvature)
		VDIVPS(curvature, gain, gain)
		best.offer(gain)
		ADDQ(Imm(uint64(s.bytes)), i)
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
