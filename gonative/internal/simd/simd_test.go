package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const guard = 16

// arena hands out random buffers with sentinels around them, and lists all of it.
type arena struct {
	*rand.Rand
	read []func() []float64
}

func buffer[T float32 | float64 | uint64](a *arena, n int, draw func() T) []T {
	s := make([]T, n+2*guard)
	for i := range s {
		s[i] = draw()
	}
	a.read = append(a.read, func() (all []float64) {
		for _, x := range s {
			if u, ok := any(x).(uint64); ok {
				x = T(u % 8191) // small, so that any difference is beyond the tolerance
			}
			all = append(all, float64(x))
		}
		return all
	})
	return s[guard : guard+n : guard+n]
}

func (a *arena) doubles(n int) []float64 { return buffer(a, n, a.Float64) }
func (a *arena) words(n int) []uint64    { return buffer(a, n, a.Uint64) }
func (a *arena) singles(n int) []float32 {
	return buffer(a, n, func() float32 { return float32(a.NormFloat64()) })
}
func (a *arena) matrix(rows, cols int) Matrix { return NewMatrix(a.singles(rows*cols), rows, cols) }

func (a *arena) indices(n, below int) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = a.Int32N(int32(below))
	}
	return s
}

func (a *arena) lists(n, below int) Lists {
	l := Lists{Start: []int32{0}}
	for range n {
		l.Index = append(l.Index, a.indices(a.IntN(5), below)...)
		l.Start = append(l.Start, int32(len(l.Index)))
	}
	return l
}

func (a *arena) width() int { return []int{1, 16, 64, 83, 144}[a.IntN(5)] }

func (a *arena) keep(values ...float64) { a.read = append(a.read, func() []float64 { return values }) }

var routines = map[string]struct {
	tolerance float64
	run       func(a *arena)
}{
	"Tile": {1e-13, func(a *arena) {
		stride, depth := Panel+a.IntN(5), a.IntN(40)
		Tile(Op(a.IntN(3)), a.doubles(7*stride+Panel), stride, a.doubles(depth*Panel), a.doubles((depth+1)*Panel))
	}},
	"ShortTile": {0, func(a *arena) {
		stride, size := ShortPanel+a.IntN(5), ShortPanel*min(ShortDepth, 2*a.IntN(ShortDepth))
		x, y, least := make([]int16, size), make([]int16, size), a.IntN(2)*MaxShort
		for i := range x {
			x[i], y[i] = int16(max(least, a.IntN(MaxShort))), int16(max(least, a.IntN(MaxShort)))
		}
		ShortTile(Op(a.IntN(2)), a.doubles(15*stride+ShortPanel), stride, x, y)
	}},
	"Finish": {0, func(a *arena) {
		stride, row := Panel+a.IntN(5), a.doubles(1+a.IntN(30))
		Transpose(a.doubles(7*stride+Panel), a.doubles(7*stride+Panel), stride)
		a.keep(float64(Rescale(row, a.Float64(), a.doubles(len(row)), row[a.IntN(len(row))]*float64(a.IntN(2)))))
	}},
	"Scatter": {1e-13, func(a *arena) {
		spans := make([]Span, a.IntN(9))
		for i := range spans {
			spans[i] = Span{a.Uint32N(30), a.Uint32N(11), a.Float64()}
		}
		Scatter(Op(a.IntN(2)), a.doubles(20), spans, a.indices(40, 20), a.doubles(40))
	}},
	"Overlap": {1e-13, func(a *arena) {
		bins, n := 1+a.IntN(4), a.IntN(9)
		Overlap(a.doubles(20), a.Float64(), a.doubles(bins), a.indices(n, 20), a.doubles(n), a.doubles(n*bins))
	}},
	"Combine": {0, func(a *arena) {
		n, terms := a.IntN(30), make([]Term, 1+a.IntN(4))
		for i := range terms {
			terms[i] = Term{a.words(Padded(n)), a.Uint64()}
		}
		Combine(a.words(Padded(n)), a.words(Padded(n)), terms, n)
	}},
	"RangeSums": {0, func(a *arena) {
		l := a.lists(a.IntN(12), 6)
		prefix := a.words(len(l.Index) + 1)
		prefix[0] = 0
		RangeSums(a.words(l.Len()), prefix, a.words(6), a.words(len(l.Index)*a.IntN(2)), l.Start, l.Index)
	}},
	"SMO": {0, func(a *arena) {
		n := GradientLanes * (1 + a.IntN(4))
		g := Gradient{a.doubles(n), make([]float32, n), make([]float32, n), a.singles(n), a.singles(n)}
		for i := range n {
			g.Rise[i], g.Fall[i] = []float32{0, float32(math.Inf(-1))}[a.IntN(2)], []float32{0, float32(math.Inf(1))}[a.IntN(2)]
		}
		SubScaled(g.G, a.Float64(), a.singles(n))
		i, most, least := g.Step(a.Float64(), a.singles(n), a.singles(n))
		a.keep(float64(i), float64(most), float64(least), float64(g.Partner(most, 9, a.singles(n))))
	}},
	"MulAdd": {1e-4, func(a *arena) {
		rows, depth, cols := a.IntN(140), a.IntN(140), a.width()
		MulAdd(a.matrix(rows, cols), a.matrix(rows, depth), a.matrix(depth, cols))
		MulAdd(a.matrix(rows, cols), a.matrix(depth, rows).T(), a.matrix(depth, cols))
	}},
	"Gather": {1e-5, func(a *arena) {
		rows, cols := a.IntN(9), a.width()
		Gather(a.matrix(rows, cols), a.matrix(6, cols), a.lists(rows, 6), -2, a.IntN(2) == 0)
		Spread(a.matrix(6, cols), a.matrix(rows, cols), a.lists(rows, 6), -2, a.IntN(2) == 0)
	}},
	"ProductOfRows": {1e-5, func(a *arena) {
		rows, cols := []int32{2, 0, 5, 2}, 4*a.IntN(9)
		GatherProduct(a.matrix(4, cols), a.matrix(4, cols), a.matrix(6, cols), rows)
		SpreadProduct(a.matrix(6, cols), a.matrix(4, cols), a.matrix(4, cols), rows)
	}},
	"Transpose32": {0, func(a *arena) {
		rows, cols := 1+a.IntN(30), 1+a.IntN(30)
		Transpose32(NewMatrix(a.singles(rows*cols), cols, rows), NewMatrix(a.singles(rows*cols), rows, cols))
	}},
	"Elementwise": {2e-6, func(a *arena) {
		n := 3 + a.IntN(70)
		for _, activate := range []func([]float32){ELU, ReLU, Tanh, Sigmoid} {
			x := a.singles(n)
			x[0], x[1], x[2] = -1e30, -9, float32(math.NaN())
			activate(x)
		}
		for _, back := range []func(d, y []float32){ELUBack, ReLUBack, TanhBack, SigmoidBack} {
			back(a.singles(n), a.singles(n))
		}
		AddScaled(a.singles(n), a.singles(n), 0.3)
		AddProduct(a.singles(n), a.singles(n), a.singles(n))
		Drain(a.singles(n), a.singles(n))
		(&Adam{0.9, 0.999, 0.1, 1e-8}).Apply(a.singles(n), a.singles(n), a.singles(n), buffer(a, n, func() float32 { return 1 + a.Float32() }))
	}},
}

func TestAssemblyAgreesWithItsTwin(t *testing.T) {
	best := Level
	defer func() { Level = best }()
	for name, routine := range routines {
		for level := Plain; level <= best; level++ {
			t.Run(fmt.Sprint(name, "/level=", level), func(t *testing.T) {
				for seed := range uint64(40) {
					var results [2][]float64
					for i, l := range []Instructions{Plain, level} {
						a := &arena{Rand: rand.New(rand.NewPCG(seed, 0))}
						Level = l
						routine.run(a)
						for _, read := range a.read {
							results[i] = append(results[i], read()...)
						}
					}
					if !slices.EqualFunc(results[0], results[1], func(x, y float64) bool {
						return x == y || x != x && y != y || math.Abs(x-y) <= routine.tolerance*max(1, math.Abs(x))
					}) {
						t.Fatalf("seed %d: the results differ", seed)
					}
				}
			})
		}
	}
}

// The generator would take further registers without a word, and only a processor with AVX-512 has them.
func TestAVX2KeepsToSixteenRegisters(t *testing.T) {
	text, err := os.ReadFile("simd_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	beyond := regexp.MustCompile(`\b[XY](1[6-9]|[23]\d)\b`)
	for function := range strings.SplitSeq(string(text), "TEXT ·") {
		name, _, _ := strings.Cut(function, "(")
		if strings.HasSuffix(name, "AVX2") && beyond.MatchString(function) {
			t.Errorf("%s uses %s", name, beyond.FindString(function))
		}
	}
}
