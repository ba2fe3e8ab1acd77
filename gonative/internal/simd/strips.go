//go:build (amd64 || arm64) && !purego

package simd

import "unsafe"

// raw returns the address of a slice of structs, whose layout the assembly knows.
func raw[T any](s []T) *byte { return (*byte)(unsafe.Pointer(&s[0])) }

type (
	mulAddKernel func(c, a, b *float32, down, aDown, aAcross, depth, count int)
	moveKernel   func(own, listed *float32, down int, start, index *int32, lists int, factor float32, mean int)
)

// strip holds the kernels for strips of so many columns.
type strip struct {
	cols           int
	four, one      mulAddKernel
	gather, spread moveKernel
}

// mulAdd returns the number of columns it did. It works through blocks of a and
// b that fit in the first-level cache together.
func mulAdd(c, a, b Matrix) (done int) {
	const block = 64
	if Level == Plain {
		return 0
	}
	for top := 0; top < c.Rows; top += block {
		rows := min(block, c.Rows-top)
		for k := 0; k < a.Cols; k += block {
			depth := min(block, a.Cols-k)
			byFours, byOnes := 0, 0 // the columns done
			for _, s := range strips[Level] {
				run := func(kernel mulAddKernel, i, count int, j *int) {
					for ; kernel != nil && count > 0 && *j+s.cols <= c.Cols; *j += s.cols {
						kernel(&c.Data[i*c.Down+*j], &a.Data[i*a.Down+k*a.Across], &b.Data[k*b.Down+*j], 4*c.Down, 4*a.Down, 4*a.Across, depth, count)
					}
				}
				run(s.four, top, rows/4, &byFours)
				run(s.one, top+rows&^3, rows%4, &byOnes)
			}
		}
	}
	return c.Cols &^ (Lanes - 1)
}

// move returns the number of columns it did.
func move(spread bool, own, listed Matrix, l Lists, factor float32, mean bool) (done int) {
	if own.Rows != l.Len() || own.Cols != listed.Cols {
		panic("simd: the shapes of a gather do not agree")
	}
	divide := 0
	if mean {
		divide = 1
	}
	for _, s := range strips[Level] {
		kernel := s.gather
		if spread {
			kernel = s.spread
		}
		for ; done+s.cols <= own.Cols; done += s.cols {
			kernel(&own.Data[done], &listed.Data[done], 4*own.Down, &l.Start[0], &l.Index[0], l.Len(), factor, divide)
		}
	}
	return done
}
