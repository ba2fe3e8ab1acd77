package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

type (
	word   int // a general register
	vector int // a vector register
	lanes  string
)

// The ways to divide a vector.
const (
	bytes   lanes = "B16"
	shorts  lanes = "H8"
	singles lanes = "S4"
	doubles lanes = "D2"
)

func (r word) String() string   { return fmt.Sprintf("R%d", int(r)) }
func (v vector) String() string { return fmt.Sprintf("V%d", int(v)) }

func newWord() word {
	if current.words == 18 {
		panic("R18 belongs to the operating system")
	}
	current.words++
	return word(current.words - 1)
}

// newVectors returns consecutive registers, as loads and stores need.
func newVectors(n int) []vector {
	if current.vectors+n > 32 {
		panic("out of vector registers")
	}
	vs := make([]vector, n)
	for i := range vs {
		vs[i] = vector(current.vectors + i)
	}
	current.vectors += n
	return vs
}

func newVector() vector { return newVectors(1)[0] }

func copyOf(r word) word {
	other := newWord()
	emit("MOVD %v, %v", r, other)
	return other
}

func integer(n int) word {
	r := newWord()
	emit("MOVD $%d, %v", n, r)
	return r
}

// zeros returns new registers, cleared.
func zeros(n int) []vector {
	vs := newVectors(n)
	for _, v := range vs {
		emit("VMOVI $0, %v.B16", v)
	}
	return vs
}

func bits32(bits uint32) vector {
	v, r := newVector(), integer(int(bits))
	emit("VDUP %v, %v.S4", r, v)
	current.words--
	return v
}

func real32(x float32) vector { return bits32(math.Float32bits(x)) }

func list(l lanes, vs ...vector) string {
	names := make([]string, len(vs))
	for i, v := range vs {
		names[i] = fmt.Sprintf("%v.%s", v, l)
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// peek loads up to four vectors and leaves the pointer where it is.
func peek(pointer word, vs ...vector) { emit("VLD1 (%v), %s", pointer, list(singles, vs...)) }

// load loads vectors and moves the pointer past them.
func load(pointer word, vs ...vector) {
	for part := range slices.Chunk(vs, 4) {
		emit("VLD1.P %d(%v), %s", 16*len(part), pointer, list(singles, part...))
	}
}

// store stores up to four vectors and moves the pointer past them.
func store(pointer word, vs ...vector) {
	emit("VST1.P %s, %d(%v)", list(singles, vs...), 16*len(vs), pointer)
}

// native writes an instruction that Go's assembler knows, with the destination first as for an [opcode].
func native(name string, l lanes, d, n, m vector) {
	emit("%s %v.%s, %v.%s, %v.%s", name, m, l, n, l, d, l)
}

func assign(d, n vector) { emit("VMOV %v.B16, %v.B16", n, d) }

// where copies n to d in the lanes that mask has set.
func where(mask, d, n vector) { native("VBIT", bytes, d, n, mask) }

// opcode is a vector instruction that goes in as a number, since Go's assembler has next to none for
// floating point. Its text is as in Arm's manual, with a verb for each register.
type opcode struct {
	bits uint32
	text string
}

// on writes the instruction for a destination and one or two sources.
func (o opcode) on(registers ...vector) {
	bits, names := o.bits, make([]any, len(registers))
	for i, v := range registers {
		bits |= uint32(v) << []int{0, 5, 16}[i]
		names[i] = int(v)
	}
	emit("WORD $0x%08x // %s", bits, fmt.Sprintf(o.text, names...))
}

func onSingles(name string, bits uint32) opcode {
	return opcode{bits, name + " v%d.4s, v%d.4s, v%d.4s"}
}

// double turns what [onSingles] made into the same instruction on float64.
func (o opcode) double() opcode {
	return opcode{o.bits | 1<<22, strings.ReplaceAll(o.text, ".4s", ".2d")}
}

var (
	fadd   = onSingles("fadd", 0x4e20d400)
	fsub   = onSingles("fsub", 0x4ea0d400)
	fmul   = onSingles("fmul", 0x6e20dc00)
	fdiv   = onSingles("fdiv", 0x6e20fc00)
	fmla   = onSingles("fmla", 0x4e20cc00) // d += n·m
	fmls   = onSingles("fmls", 0x4ea0cc00) // d −= n·m
	fmax   = onSingles("fmax", 0x4e20f400) // these two pass a NaN on
	fmin   = onSingles("fmin", 0x4ea0f400)
	fmaxnm = onSingles("fmaxnm", 0x4e20c400) // these two pass over it
	fminnm = onSingles("fminnm", 0x4ea0c400)
	fcmgt  = onSingles("fcmgt", 0x6ea0e400)
	fcmge  = onSingles("fcmge", 0x6e20e400)
	fsqrt  = opcode{0x6ea1f800, "fsqrt v%d.4s, v%d.4s"}
	fmaxv  = opcode{0x6e30f800, "fmaxv s%d, v%d.4s"}
	fminv  = opcode{0x6eb0f800, "fminv s%d, v%d.4s"}
	uminv  = opcode{0x6eb1a800, "uminv s%d, v%d.4s"}
	ucvtf  = opcode{0x6e61d800, "ucvtf v%d.2d, v%d.2d"}
	uadalp = opcode{0x6e606800, "uadalp v%d.4s, v%d.8h"} // adds the sums of neighbours to d

	// For the low and the high half of the vector of singles:
	widen  = [2]opcode{{0x0e617800, "fcvtl v%d.2d, v%d.2s"}, {0x4e617800, "fcvtl2 v%d.2d, v%d.4s"}}
	narrow = [2]opcode{{0x0e616800, "fcvtn v%d.2s, v%d.2d"}, {0x4e616800, "fcvtn2 v%d.4s, v%d.2d"}}
)

// smlal adds to d the low or high half of n times one lane of m, which must be below V16.
func smlal(half, lane int) opcode {
	start := []string{"smlal v%d.4s, v%d.4h", "smlal2 v%d.4s, v%d.8h"}[half]
	return opcode{uint32(0x0f402000 | half<<30 | lane&3<<20 | lane>>2<<11), fmt.Sprintf("%s, v%%d.h[%d]", start, lane)}
}
