// Command gen writes the assembly of package simd.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is a vector width. One generator serves both.
type isa struct {
	name  string
	bytes int
}

var (
	avx2   = isa{"AVX2", 32}
	avx512 = isa{"AVX512", 64}
)

func main() {
	ConstraintExpr("amd64,!purego")
	for _, s := range []isa{avx2, avx512} {
		for _, op := range []string{"Product", "Minimum", "Distance"} {
			s.tile(op)
		}
		s.shortTile("Product")
		s.shortTile("Minimum")
		s.combine()
		for _, cols := range []int{64, 16} {
			if s == avx512 || cols == 16 {
				s.mulAdd(4, cols)
			}
			s.mulAdd(1, cols)
			s.move("gather", cols)
			s.move("spread", cols)
		}
		s.smoStep()
		s.smoPartner()
		s.elementwise()
		s.drain()
		s.waves()
		s.order()
		s.adam()
	}
	productOfRows("gather")
	productOfRows("spread")
	transpose32()
	avx2.mulAdd(4, 8)
	avx2.mulAdd(1, 8)
	for _, cols := range []int{32, 8} {
		avx2.move("gather", cols)
		avx2.move("spread", cols)
	}
	rangeSums("Unit")
	rangeSums("Scaled")
	transpose()
	rescale()
	overlap()
	subScaled()
	scatter("Product")
	scatter("Minimum")
	addMinima()
	skipBelow()
	Generate()
}

// vec returns a new vector register.
func (s isa) vec() reg.VecVirtual {
	if s == avx512 {
		return ZMM()
	}
	return YMM()
}

func (s isa) zero() reg.VecVirtual {
	v := s.vec()
	VXORPS(v, v, v)
	return v
}

// function starts a function that keeps none of its pointers.
func function(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

// arg loads an integer or pointer argument.
func arg(name string) reg.Register { return Load(Param(name), GP64()) }

func copyOf(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func at(base reg.Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, scale uint8) Mem {
	return Mem{Base: base, Index: index, Scale: scale}
}

// repeat emits body, to be run count > 0 times. It uses count up.
func repeat(label string, count reg.Register, body func()) {
	Label(label)
	body()
	DECQ(count)
	JNZ(LabelRef(label))
}

// unrolled emits count steps, four at a time while it can. Step i works at
// place+i. It advances place and uses count up.
func unrolled(label string, place, count reg.Register, step func(i int)) {
	for _, size := range []uint64{4, 1} {
		loop, done := fmt.Sprint(label, size), fmt.Sprint(label, size, "done")
		CMPQ(count, Imm(size))
		JL(LabelRef(done))
		Label(loop)
		for i := range int(size) {
			step(i)
		}
		ADDQ(Imm(size), place)
		SUBQ(Imm(size), count)
		CMPQ(count, Imm(size))
		JGE(LabelRef(loop))
		Label(done)
	}
}

func finish() {
	VZEROUPPER()
	RET()
}
