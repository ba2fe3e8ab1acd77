package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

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
		unrolled("entry", p, end, step)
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

// rangeSums is scalar. It gains by unrolling, and by checking no bounds.
func rangeSums(kind string) {
	function("rangeSums"+kind, "func(sums, prefix, colors, factors *uint64, start, index *int32, ranges, entries int)")
	prefix, colors, factors, index, sum, a := arg("prefix"), arg("colors"), arg("factors"), arg("index"), GP64(), GP64()
	XORQ(sum, sum)
	XORQ(a, a)
	unrolled("entry", a, arg("entries"), func(i int) {
		x := GP64()
		MOVL(indexed(index, a, 4).Offset(4*i), x.As32())
		if kind == "Scaled" {
			MOVQ(indexed(colors, x, 8), x)
			IMULQ(indexed(factors, a, 8).Offset(8*i), x)
			ADDQ(x, sum)
		} else {
			ADDQ(indexed(colors, x, 8), sum)
		}
		MOVQ(sum, indexed(prefix, a, 8).Offset(8*i+8))
	})
	sums, start, before := arg("sums"), arg("start"), sum
	XORQ(before, before)
	XORQ(a, a)
	unrolled("range", a, arg("ranges"), func(i int) {
		x, difference := GP64(), GP64()
		MOVL(indexed(start, a, 4).Offset(4*i+4), x.As32())
		MOVQ(indexed(prefix, x, 8), x)
		MOVQ(x, difference)
		SUBQ(before, difference)
		MOVQ(difference, indexed(sums, a, 8).Offset(8*i))
		MOVQ(x, before)
	})
	RET()
}
