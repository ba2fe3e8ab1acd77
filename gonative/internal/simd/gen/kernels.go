package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tile keeps eight accumulators, enough to hide the latency of an FMA: the
// whole tile with AVX-512, and half of it at a time with AVX2.
func (s isa) tile(op string) {
	function("tile"+op+s.name, "func(c *float64, stride int, a, b *float64, depth int)")
	c, stride := arg("c"), arg("stride")
	across := 64 / s.bytes
	rows := 8 / across
	for top := 0; top < 8; top += rows {
		a, b := arg("a"), arg("b")
		sums := make([]reg.VecVirtual, 8)
		for i := range sums {
			sums[i] = s.zero()
		}
		repeat(fmt.Sprint("depth", top), arg("depth"), func() {
			ys := make([]reg.VecVirtual, across)
			for j := range ys {
				ys[j] = s.vec()
				VMOVUPD(at(b, j*s.bytes), ys[j])
			}
			for i := range rows {
				x := s.vec()
				VBROADCASTSD(at(a, 8*(top+i)), x)
				for j, y := range ys {
					sum, t := sums[i*across+j], s.vec()
					switch op {
					case "Product":
						VFMADD231PD(x, y, sum)
					case "Minimum":
						VMINPD(x, y, t)
						VADDPD(t, sum, sum)
					case "Distance":
						VSUBPD(x, y, t)
						VFMADD231PD(t, t, sum)
					}
				}
			}
			ADDQ(Imm(64), a)
			ADDQ(Imm(64), b)
		})
		for i := range rows {
			for j := range across {
				sum := sums[i*across+j]
				VADDPD(at(c, j*s.bytes), sum, sum)
				VMOVUPD(sum, at(c, j*s.bytes))
			}
			LEAQ(indexed(c, stride, 8), c)
		}
	}
	finish()
}

// scatter is scalar: gathers are no faster. Most spans are short and far apart,
// so the gain is in fetching those of four steps ahead.
func scatter(op string) {
	function("scatter"+op, "func(row *float64, spans *byte, count int, index *int32, values *float64)")
	row, spans, count, index, values := arg("row"), arg("spans"), arg("count"), arg("index"), arg("values")
	x, p, end := XMM(), GP64(), GP64()
	step := func(i int) {
		j, t := GP64(), XMM()
		MOVL(indexed(index, p, 4).Offset(4*i), j.As32())
		if op == "Minimum" {
			VMINSD(indexed(values, p, 8).Offset(8*i), x, t)
			VADDSD(indexed(row, j, 8), t, t)
		} else {
			VMOVSD(indexed(row, j, 8), t)
			VFMADD231SD(indexed(values, p, 8).Offset(8*i), x, t)
		}
		VMOVSD(t, indexed(row, j, 8))
	}
	repeat("span", count, func() {
		CMPQ(count, Imm(4))
		JLE(LabelRef("fetched"))
		MOVL(at(spans, 4*16), p.As32())
		PREFETCHT0(indexed(index, p, 4))
		PREFETCHT0(indexed(values, p, 8))
		PREFETCHT0(indexed(values, p, 8).Offset(64))
		Label("fetched")
		MOVL(at(spans, 0), p.As32())
		MOVL(at(spans, 4), end.As32())
		VMOVSD(at(spans, 8), x)
		for _, unroll := range []int{4, 1} {
			loop, done := fmt.Sprint("by", unroll), fmt.Sprint("done", unroll)
			Label(loop)
			CMPQ(end, Imm(uint64(unroll)))
			JL(LabelRef(done))
			for i := range unroll {
				step(i)
			}
			ADDQ(Imm(uint64(unroll)), p)
			SUBQ(Imm(uint64(unroll)), end)
			JMP(LabelRef(loop))
			Label(done)
		}
		ADDQ(Imm(16), spans)
	})
	RET()
}

// multiply sets x to the low 64 bits of x·y in each lane.
func (s isa) multiply(x, y reg.VecVirtual) {
	if s == avx512 {
		VPMULLQ(y, x, x)
		return
	}
	cross, t := YMM(), YMM()
	VPSHUFD(Imm(0xb1), x, cross)
	VPMULUDQ(y, cross, cross)
	VPSHUFD(Imm(0xb1), y, t)
	VPMULUDQ(x, t, t)
	VPADDQ(t, cross, cross)
	VPSLLQ(Imm(32), cross, cross)
	VPMULUDQ(y, x, x)
	VPADDQ(cross, x, x)
}

func (s isa) constant64(value uint64) reg.VecVirtual {
	r, v := GP64(), s.vec()
	MOVQ(U64(value), r)
	VMOVQ(r, v.AsX())
	VPBROADCASTQ(v.AsX(), v)
	return v
}

func (s isa) combine() {
	function("combine"+s.name, "func(dst, base *uint64, blocks int, terms *byte, count int)")
	dst, base, i := arg("dst"), arg("base"), GP64()
	gamma := s.constant64(0x9e3779b97f4a7c15)
	multipliers := []reg.VecVirtual{s.constant64(0xbf58476d1ce4e5b9), s.constant64(0x94d049bb133111eb)}
	XORQ(i, i)
	repeat("block", arg("blocks"), func() {
		sums := make([]reg.VecVirtual, 64/s.bytes)
		for j := range sums {
			sums[j] = s.vec()
			VPADDQ(indexed(base, i, 1).Offset(j*s.bytes), gamma, sums[j])
		}
		term := arg("terms")
		repeat("term", arg("count"), func() {
			row, factor := GP64(), s.vec()
			MOVQ(at(term, 0), row)
			VPBROADCASTQ(at(term, 24), factor)
			for j, sum := range sums {
				x := s.vec()
				VMOVUPD(indexed(row, i, 1).Offset(j*s.bytes), x)
				s.multiply(x, factor)
				VPADDQ(x, sum, sum)
			}
			ADDQ(Imm(32), term)
		})
		for j, sum := range sums {
			for step, shift := range []uint64{30, 27, 31} {
				t := s.vec()
				VPSRLQ(Imm(shift), sum, t)
				VXORPD(t, sum, sum)
				if step < len(multipliers) {
					s.multiply(sum, multipliers[step])
				}
			}
			VMOVUPD(sum, indexed(dst, i, 1).Offset(j*s.bytes))
		}
		ADDQ(Imm(64), i)
	})
	finish()
}

func overlap() {
	function("overlapAVX2", "func(row *float64, x float64, a *float64, bins int, index *int32, values, shapes *float64, count int)")
	row, a, bins, index, values, shapes := arg("row"), arg("a"), arg("bins"), arg("index"), arg("values"), arg("shapes")
	x, first := avx2.broadcast("x", true).AsX(), XMM()
	VMOVSD(at(a, 0), first)
	repeat("entry", arg("count"), func() {
		product, t, i, j := XMM(), XMM(), copyOf(bins), GP64()
		VMINSD(at(shapes, 0), first, product)
		DECQ(i)
		JZ(LabelRef("add"))
		repeat("bin", i, func() {
			VMOVSD(indexed(a, i, 8), t)
			VMINSD(indexed(shapes, i, 8), t, t)
			VMULSD(t, product, product)
		})
		Label("add")
		MOVL(at(index, 0), j.As32())
		VMULSD(at(values, 0), x, t)
		VMULSD(product, product, product)
		VFMADD213SD(indexed(row, j, 8), product, t)
		VMOVSD(t, indexed(row, j, 8))
		ADDQ(Imm(4), index)
		ADDQ(Imm(8), values)
		LEAQ(indexed(shapes, bins, 8), shapes)
	})
	finish()
}
