package main

import (
	"fmt"
	"slices"
)

// mulAdd keeps a block of c in registers for the whole depth, and does count blocks, one below another.
func mulAdd(rows, cols int) {
	function(fmt.Sprintf("mulAdd%dx%d", rows, cols), "c, a, b *float32, down, aDown, aAcross, depth, count int", func() {
		c, a, down, aDown, aAcross := arg("c"), arg("a"), arg("down"), arg("aDown"), arg("aAcross")
		block := slices.Collect(slices.Chunk(newVectors(rows*cols/4), cols/4))
		xs, ys := newVectors(rows), newVectors(cols/4)
		repeat(arg("count"), func() {
			b, from, left := arg("b"), copyOf(c), make([]word, rows)
			for i, sums := range block {
				emit("VLD1.P (%v)(%v), %s", from, down, list(singles, sums...))
				left[i] = copyOf(a)
				emit("ADD %v, %v", aDown, a)
			}
			repeat(arg("depth"), func() {
				emit("VLD1.P (%v)(%v), %s", b, down, list(singles, ys...))
				for i, x := range xs {
					emit("VLD1R.P (%v)(%v), %s", left[i], aAcross, list(singles, x))
				}
				for i, x := range xs {
					for j, y := range ys {
						fmla.on(block[i][j], x, y)
					}
				}
			})
			for _, sums := range block {
				emit("VST1.P %s, (%v)(%v)", list(singles, sums...), c, down)
			}
		})
	})
}

// move gathers a strip of the listed rows into each own row, or spreads it to them.
func move(direction string, cols int) {
	const parameters = "own, listed *float32, down int, start, index *int32, lists int, factor float32, mean int"
	function(fmt.Sprint(direction, cols), parameters, func() {
		own, listed, down, start, index, mean := arg("own"), arg("listed"), arg("down"), arg("start"), arg("index"), arg("mean")
		factor, scale, xs := broadcast("factor", singles), newVector(), newVectors(cols/4)
		entry, length, row := newWord(), newWord(), newWord()
		eachListed := func(body func()) {
			repeat(length, func() {
				emit("MOVW.P 4(%v), %v", entry, row)
				emit("MADD %v, %v, %v, %v", down, listed, row, row)
				body()
			})
		}
		addScaledTo := func(pointer word, terms []vector) {
			peek(pointer, xs...)
			for j, x := range xs {
				fmla.on(x, scale, terms[j])
			}
			emit("VST1 %s, (%v)", list(singles, xs...), pointer)
		}
		repeat(arg("lists"), func() {
			scaled, next := newLabel(), newLabel()
			emit("MOVW.P 4(%v), %v", start, entry)
			emit("MOVW (%v), %v", start, length)
			emit("SUB %v, %v", entry, length)
			emit("CBZ %v, %s", length, next)
			emit("ADD %v<<2, %v, %v", entry, index, entry)
			assign(scale, factor)
			emit("CBZ %v, %s", mean, scaled)
			emit("SCVTFS %v, F%d", length, scale)
			emit("VDUP %v.S[0], %v.S4", scale, scale)
			fdiv.on(scale, factor, scale)
			mark(scaled)
			if direction == "gather" {
				sums := zeros(len(xs))
				eachListed(func() {
					peek(row, xs...)
					for j, sum := range sums {
						fadd.on(sum, sum, xs[j])
					}
				})
				addScaledTo(own, sums)
			} else {
				terms := newVectors(len(xs))
				peek(own, terms...)
				eachListed(func() { addScaledTo(row, terms) })
			}
			mark(next)
			emit("ADD %v, %v", down, own)
		})
	})
}
