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

// shortTile multiplies and adds pairs of 16-bit numbers, with AVX-512 in one VNNI instruction.
func (s isa) shortTile(op string) {
	function("shortTile"+op+s.name, "func(c *float64, stride int, a, b *int16, pairs int)")
	c, stride, ones := arg("c"), arg("stride"), s.constant32(0x00010001)
	across, rows := 1, 16
	if s == avx2 {
		across, rows = 2, 4
	}
	for top := 0; top < 16; top += rows {
		a, b := arg("a"), arg("b")
		sums := make([]reg.VecVirtual, rows*across)
		for i := range sums {
			sums[i] = s.zero()
		}
		repeat(fmt.Sprint("pair", top), arg("pairs"), func() {
			ys := s.vecs(across)
			for j, y := range ys {
				VMOVUPS(at(b, j*s.bytes), y)
			}
			for i := range rows {
				pair := s.vec()
				VPBROADCASTD(at(a, 4*(top+i)), pair)
				for j, y := range ys {
					x, sum, t := pair, sums[i*across+j], s.vec()
					if op == "Minimum" {
						VPMINSW(x, y, t)
						x, y = t, ones
					}
					if s == avx512 {
						VPDPWSSD(x, y, sum)
					} else {
						VPMADDWD(x, y, t)
						VPADDD(t, sum, sum)
					}
				}
			}
			ADDQ(Imm(64), a)
			ADDQ(Imm(64), b)
		})
		for i := range rows {
			for j, sum := range sums[i*across:][:across] {
				lower, upper := sum.AsX(), XMM()
				if s == avx512 {
					lower, upper = sum.AsY(), YMM()
					VEXTRACTI64X4(Imm(1), sum, upper)
				} else {
					VEXTRACTI128(Imm(1), sum, upper)
				}
				for h, half := range []reg.Register{lower, upper} {
					t, place := s.vec(), at(c, (2*j+h)*s.bytes)
					VCVTDQ2PD(half, t)
					VADDPD(place, t, t)
					VMOVUPD(t, place)
				}
			}
			LEAQ(indexed(c, stride, 8), c)
		}
	}
	finish()
}

// transpose works in blocks of four by four.
func transpose() {
	function("transposeAVX2", "func(dst, src *float64, stride int)")
	dst, src, stride, thrice := arg("dst"), arg("src"), arg("stride"), GP64()
	SHLQ(Imm(3), stride)
	LEAQ(indexed(stride, stride, 2), thrice)
	rows := func(base reg.Register, down, across int) []Mem {
		first := GP64()
		if down == 0 {
			LEAQ(at(base, 32*across), first)
		} else {
			LEAQ(indexed(base, stride, 4).Offset(32*across), first)
		}
		return []Mem{at(first, 0), indexed(first, stride, 1), indexed(first, stride, 2), indexed(first, thrice, 1)}
	}
	for block := range 4 {
		in, out, pairs := rows(src, block%2, block/2), rows(dst, block/2, block%2), avx2.vecs(4)
		for i := 0; i < 4; i += 2 {
			x := YMM()
			VMOVUPD(in[i], x)
			VUNPCKLPD(in[i+1], x, pairs[i])
			VUNPCKHPD(in[i+1], x, pairs[i+1])
		}
		for j, place := range out {
			x := YMM()
			VPERM2F128(Imm(uint64(0x20+j/2*0x11)), pairs[2+j%2], pairs[j%2], x)
			VMOVUPD(x, place)
		}
	}
	finish()
}

func rescale() {
	function("rescaleAVX2", "func(row *float64, factor float64, factors *float64, stop float64, count int) int")
	row, factors, i := arg("row"), arg("factors"), GP64()
	factor, stop := avx2.broadcast("factor", true), avx2.broadcast("stop", true)
	XORQ(i, i)
	repeat("vector", arg("count"), func() {
		x, t := YMM(), YMM()
		VMOVUPD(indexed(row, i, 8), x)
		VCMPPD(Imm(0), stop, x, t)
		VTESTPD(t, t)
		JNZ(LabelRef("done"))
		VMULPD(indexed(factors, i, 8), factor, t)
		VMULPD(t, x, x)
		VMOVUPD(x, indexed(row, i, 8))
		ADDQ(Imm(4), i)
	})
	Label("done")
	Store(i, ReturnIndex(0))
	finish()
}
