package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// addMinima sums 128 rows at a time as bytes, and widens them once, through the stack.
func addMinima() {
	function("addMinimaAVX2", "func(sums *float64, counts, columns *byte, width, groups int)")
	sums, counts, columns, width := arg("sums"), arg("counts"), arg("columns"), arg("width")
	spilled := AllocLocal(128)
	repeat("group", arg("groups"), func() {
		small := []reg.VecVirtual{avx2.zero(), avx2.zero(), avx2.zero(), avx2.zero()}
		column := copyOf(columns)
		repeat("column", copyOf(width), func() {
			start, limit, least := GP64(), YMM(), YMM()
			MOVL(at(column, 0), start.As32())
			VPBROADCASTB(at(column, 4), limit)
			for i, sum := range small {
				VPMINUB(indexed(counts, start, 1).Offset(32*i), limit, least)
				VPADDB(least, sum, sum)
			}
			ADDQ(Imm(8), column)
		})
		for i, sum := range small {
			VMOVDQU(sum, spilled.Offset(32*i))
		}
		for i := range 32 {
			wide := YMM()
			VPMOVZXBD(spilled.Offset(4*i), wide.AsX())
			VCVTDQ2PD(wide.AsX(), wide)
			VADDPD(at(sums, 32*i), wide, wide)
			VMOVUPD(wide, at(sums, 32*i))
		}
		ADDQ(U32(128), counts)
		ADDQ(U32(8*128), sums)
	})
	finish()
}

// skipBelow passes groups of 16 numbers until one has a number of at least floor.
func skipBelow() {
	function("skipBelowAVX2", "func(row *float64, floor float64, groups int) int")
	row, floor, done := arg("row"), YMM(), GP64()
	VBROADCASTSD(Load(Param("floor"), XMM()), floor)
	XORQ(done, done)
	repeat("group", arg("groups"), func() {
		const atMost = 2
		found, one := avx2.zero(), YMM()
		for i := range 4 {
			VCMPPD(Imm(atMost), indexed(row, done, 8).Offset(32*i), floor, one)
			VORPD(one, found, found)
		}
		VPTEST(found, found)
		JNZ(LabelRef("found"))
		ADDQ(Imm(16), done)
	})
	Label("found")
	Store(done, ReturnIndex(0))
	finish()
}
