package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (s isa) vecs(n int) []reg.VecVirtual {
	vs := make([]reg.VecVirtual, n)
	for i := range vs {
		vs[i] = s.vec()
	}
	return vs
}

// mulAdd computes count blocks of rows by cols, one below the other, each in
// registers. Strides are in bytes. Any stride of a is allowed, as its entries
// are broadcast one by one.
func (s isa) mulAdd(rows, cols int) {
	function(fmt.Sprintf("mulAdd%dx%d%s", rows, cols, s.name), "func(c, a, b *float32, down, aDown, aAcross, depth, count int)")
	c, top, down, aDown, aAcross := arg("c"), arg("a"), arg("down"), arg("aDown"), arg("aAcross")
	across, thrice := cols*4/s.bytes, GP64()
	LEAQ(indexed(aDown, aDown, 2), thrice)
	repeat("block", arg("count"), func() {
		sums := make([]reg.VecVirtual, rows*across)
		for i := range sums {
			sums[i] = s.zero()
		}
		a, b := copyOf(top), arg("b")
		repeat("step", arg("depth"), func() {
			ys := make([]Op, across)
			for j := range ys {
				ys[j] = at(b, j*s.bytes)
				if rows > 1 { // a single row reads each once, and has no registers to spare
					y := s.vec()
					VMOVUPS(ys[j], y)
					ys[j] = y
				}
			}
			for i, entry := range []Mem{at(a, 0), indexed(a, aDown, 1), indexed(a, aDown, 2), indexed(a, thrice, 1)}[:rows] {
				x := s.vec()
				VBROADCASTSS(entry, x)
				for j, y := range ys {
					VFMADD231PS(y, x, sums[i*across+j])
				}
			}
			ADDQ(aAcross, a)
			ADDQ(down, b)
		})
		for i := range rows {
			for j, sum := range sums[i*across:][:across] {
				VADDPS(at(c, j*s.bytes), sum, sum)
				VMOVUPS(sum, at(c, j*s.bytes))
			}
			ADDQ(down, c)
		}
		LEAQ(indexed(top, aDown, uint8(rows)), top)
	})
	finish()
}

// move gathers or spreads cols columns, which it keeps in registers.
func (s isa) move(kind string, cols int) {
	function(fmt.Sprintf("%s%d%s", kind, cols, s.name), "func(own, listed *float32, down int, start, index *int32, lists int, factor float32, mean int)")
	own, listed, down, start, index, mean := arg("own"), arg("listed"), arg("down"), arg("start"), arg("index"), arg("mean")
	factor, rows := s.broadcast("factor", false), s.vecs(cols*4/s.bytes)
	repeat("list", arg("lists"), func() {
		p, length, scale := GP64(), GP64(), s.vec()
		MOVL(at(start, 0), p.As32())
		MOVL(at(start, 4), length.As32())
		SUBQ(p, length)
		JZ(LabelRef("next"))
		VMOVAPS(factor, scale)
		TESTQ(mean, mean)
		JZ(LabelRef("scaled"))
		VCVTSI2SSQ(length, scale.AsX(), scale.AsX())
		VDIVSS(scale.AsX(), factor.AsX(), scale.AsX())
		VBROADCASTSS(scale.AsX(), scale)
		Label("scaled")
		for j, row := range rows {
			if kind == "gather" {
				VXORPS(row, row, row)
			} else {
				VMULPS(at(own, j*s.bytes), scale, row)
			}
		}
		repeat("member", length, func() {
			other := GP64()
			MOVL(indexed(index, p, 4), other.As32())
			IMULQ(down, other)
			ADDQ(listed, other)
			for j, row := range rows {
				if kind == "gather" {
					VADDPS(at(other, j*s.bytes), row, row)
					continue
				}
				t := s.vec()
				VADDPS(at(other, j*s.bytes), row, t)
				VMOVUPS(t, at(other, j*s.bytes))
			}
			INCQ(p)
		})
		for j, row := range rows {
			if kind == "gather" {
				VFMADD213PS(at(own, j*s.bytes), scale, row)
				VMOVUPS(row, at(own, j*s.bytes))
			}
		}
		Label("next")
		ADDQ(down, own)
		ADDQ(Imm(4), start)
	})
	finish()
}

// productOfRows adds a ∘ b to dst, row by row. The index chooses the row of b for a gather, and of dst for a spread.
func productOfRows(kind string) {
	function(kind+"ProductAVX2", "func(dst, a, b *float32, index *int32, count, down int)")
	own, a, listed, index, down := arg("dst"), arg("a"), arg("b"), arg("index"), arg("down")
	if kind == "spread" {
		own, listed = listed, own
	}
	repeat("row", arg("count"), func() {
		other, place, x, sum := GP64(), GP64(), YMM(), YMM()
		MOVL(at(index, 0), other.As32())
		IMULQ(down, other)
		ADDQ(listed, other)
		XORQ(place, place)
		dst, b := indexed(own, place, 1), indexed(other, place, 1)
		if kind == "spread" {
			dst, b = b, dst
		}
		Label("vector")
		VMOVUPS(dst, sum)
		VMOVUPS(indexed(a, place, 1), x)
		VFMADD231PS(b, x, sum)
		VMOVUPS(sum, dst)
		ADDQ(Imm(32), place)
		CMPQ(place, down)
		JL(LabelRef("vector"))
		ADDQ(down, own)
		ADDQ(down, a)
		ADDQ(Imm(4), index)
	})
	finish()
}

// transpose32 turns count squares of 8 by 8, side by side in src, into as many one below the other in dst.
func transpose32() {
	function("transpose32AVX2", "func(dst, src *float32, dstDown, srcDown, count int)")
	dst, left, dstDown, srcDown := arg("dst"), arg("src"), arg("dstDown"), arg("srcDown")
	repeat("square", arg("count"), func() {
		src, rows := copyOf(left), avx2.vecs(8)
		for _, row := range rows {
			VMOVUPS(at(src, 0), row)
			ADDQ(srcDown, src)
		}
		for range 2 { // interleaving twice transposes the four squares of 4 by 4
			mixed := avx2.vecs(8)
			for _, i := range []int{0, 1, 4, 5} {
				first := i&4 + 2*(i&1)
				VUNPCKLPS(rows[i+2], rows[i], mixed[first])
				VUNPCKHPS(rows[i+2], rows[i], mixed[first+1])
			}
			rows = mixed
		}
		for _, halves := range []uint64{0x20, 0x31} { // the lower halves of two rows, and then their upper ones
			for i := range 4 {
				column := YMM()
				VPERM2F128(Imm(halves), rows[i+4], rows[i], column)
				VMOVUPS(column, at(dst, 0))
				ADDQ(dstDown, dst)
			}
		}
		ADDQ(Imm(32), left)
	})
	finish()
}

func (s isa) drain() {
	function("drain"+s.name, "func(dst, src *float32, count int)")
	zero := s.zero()
	s.eachVector([]string{"dst", "src"}, func(v []Mem) {
		t := s.vec()
		VMOVUPS(v[0], t)
		VADDPS(v[1], t, t)
		VMOVUPS(t, v[0])
		VMOVUPS(zero, v[1])
	})
}

func (s isa) adam() {
	function("adam"+s.name, "func(w, grad, m, v *float32, count int, beta1, beta2, rate, epsilon float32)")
	beta1, beta2 := s.broadcast("beta1", false), s.broadcast("beta2", false)
	rate, epsilon := s.broadcast("rate", false), s.broadcast("epsilon", false)
	zero, floor := s.zero(), s.real32(1e-30)
	s.eachVector([]string{"w", "grad", "m", "v"}, func(at []Mem) {
		g := s.vec()
		moment := func(place Mem, beta reg.VecVirtual) reg.VecVirtual {
			m := s.vec()
			VMOVUPS(place, m)
			VSUBPS(g, m, m)
			VFMADD213PS(g, beta, m)
			VADDPS(floor, m, m)
			VMOVUPS(m, place)
			return m
		}
		VMOVUPS(at[1], g)
		VMOVUPS(zero, at[1])
		m := moment(at[2], beta1)
		VMULPS(g, g, g)
		v := moment(at[3], beta2)
		VSQRTPS(v, v)
		VADDPS(epsilon, v, v)
		VDIVPS(v, m, m)
		VFNMADD213PS(at[0], rate, m)
		VMOVUPS(m, at[0])
	})
}
