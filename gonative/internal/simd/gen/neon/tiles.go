package main

import "slices"

// eachFourRows writes the loops that both tiles share. Each of the passes keeps four rows of four
// vectors in registers. step adds 64 bytes of b to them, with the part of a that it loads, and flush
// adds a vector of sums to the doubles at a pointer, which it moves on.
func eachFourRows(passes int, depth string, step func(a, skip, b word, block [][]vector), flush func(c word, sums vector)) {
	c, stride, a, skip := arg("c"), arg("stride"), arg("a"), integer(64)
	repeat(integer(passes), func() {
		block := slices.Collect(slices.Chunk(zeros(16), 4))
		left, b, row := copyOf(a), arg("b"), newWord()
		repeat(arg(depth), func() { step(left, skip, b, block) })
		for _, sums := range block {
			emit("MOVD %v, %v", c, row)
			for _, sum := range sums {
				flush(row, sum)
			}
			emit("ADD %v<<3, %v", stride, c)
		}
		emit("ADD $%d, %v", 64/passes, a)
	})
}

// adder returns what adds a vector of doubles to memory, and moves the pointer past it.
func adder() func(pointer word, x vector) {
	sum := newVector()
	return func(pointer word, x vector) {
		peek(pointer, sum)
		fadd.double().on(sum, sum, x)
		store(pointer, sum)
	}
}

// countAdder is [adder] for vectors of unsigned integers, which it uses up.
func countAdder(l lanes) func(pointer word, x vector) {
	if l == doubles {
		add := adder()
		return func(pointer word, x vector) {
			ucvtf.on(x, x)
			add(pointer, x)
		}
	}
	wider := map[lanes]lanes{bytes: shorts, shorts: singles, singles: doubles}[l]
	lowHalf := map[lanes]lanes{bytes: "B8", shorts: "H4", singles: "S2"}[l]
	half, add := newVector(), countAdder(wider)
	return func(pointer word, x vector) {
		emit("VUXTL %v.%s, %v.%s", x, lowHalf, half, wider)
		add(pointer, half)
		emit("VUXTL2 %v.%s, %v.%s", x, l, half, wider)
		add(pointer, half)
	}
}

func tile(op string) {
	function("tile"+op, "c *float64, stride int, a, b *float64, depth int", func() {
		xs, ys, t := newVectors(4), newVectors(4), newVector()
		eachFourRows(2, "depth", func(a, skip, b word, block [][]vector) {
			emit("VLD4R.P (%v)(%v), %s", a, skip, list(doubles, xs...))
			load(b, ys...)
			for i, sums := range block {
				for j, sum := range sums {
					switch op {
					case "Product":
						fmla.double().on(sum, xs[i], ys[j])
					case "Minimum":
						fmin.double().on(t, xs[i], ys[j])
						fadd.double().on(sum, sum, t)
					case "Distance":
						fsub.double().on(t, xs[i], ys[j])
						fmla.double().on(sum, t, t)
					}
				}
			}
		}, adder())
	})
}

func shortTile(op string) {
	function("shortTile"+op, "c *float64, stride int, a, b *int16, pairs int", func() {
		xs, ys, t := newVectors(4), newVectors(4), newVector()
		product := func(a, skip, b word, block [][]vector) {
			emit("VLD1.P (%v)(%v), %s", a, skip, list(shorts, xs[0]))
			for pair := range slices.Chunk(ys, 2) { // eight columns: their first numbers, and their second
				emit("VLD2.P 32(%v), %s", b, list(shorts, pair...))
			}
			for second := range 2 {
				for i, sums := range block {
					for j, sum := range sums {
						smlal(j%2, 2*i+second).on(sum, ys[j/2*2+second], xs[0])
					}
				}
			}
		}
		minimum := func(a, skip, b word, block [][]vector) {
			emit("VLD4R.P (%v)(%v), %s", a, skip, list(singles, xs...))
			load(b, ys...)
			for i, sums := range block {
				for j, sum := range sums {
					native("VUMIN", shorts, t, xs[i], ys[j])
					uadalp.on(sum, t)
				}
			}
		}
		step := product
		if op == "Minimum" {
			step = minimum
		}
		eachFourRows(4, "pairs", step, countAdder(singles))
	})
}

// addMinima sums 128 rows at a time, in bytes.
func addMinima() {
	function("addMinima", "sums *float64, counts *uint8, columns *byte, n, blocks int", func() {
		sums, counts, from := arg("sums"), arg("counts"), newWord()
		limit, xs, add := newVector(), newVectors(8), countAdder(bytes)
		repeat(arg("blocks"), func() {
			small, column := zeros(len(xs)), arg("columns")
			repeat(arg("n"), func() {
				emit("MOVWU.P 4(%v), %v", column, from)
				emit("VLD1R (%v), %s", column, list(bytes, limit))
				emit("ADD $4, %v", column)
				emit("ADD %v, %v", counts, from)
				load(from, xs...)
				for j, x := range xs {
					native("VUMIN", bytes, x, x, limit)
					native("VADD", bytes, small[j], small[j], x)
				}
			})
			for _, x := range small {
				add(sums, x)
			}
			emit("ADD $%d, %v", 16*len(xs), counts)
		})
	})
}
