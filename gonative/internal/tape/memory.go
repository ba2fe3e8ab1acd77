package tape

import (
	"slices"

	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// arena hands out structs, and the same ones again after reset.
type arena[T any] struct {
	items []*T
	used  int
}

func (a *arena[T]) next() *T {
	if a.used == len(a.items) {
		a.items = append(a.items, new(T))
	}
	a.used++
	return a.items[a.used-1]
}

func (a *arena[T]) put(item T) *T {
	place := a.next()
	*place = item
	return place
}

func (a *arena[T]) inUse() []*T { return a.items[:a.used] }

func (a *arena[T]) reset() { a.used = 0 }

// stack hands out slices of unspecified numbers. Those cut before a growth keep the old array.
type stack[T any] struct {
	data []T
	top  int
}

func (s *stack[T]) cut(n int) []T {
	s.top += aligned(n)
	if s.top > len(s.data) {
		s.data = run.Make[T](s.top + s.top/2)
	}
	return s.data[s.top-aligned(n):][:n]
}

// aligned rounds a number of floats up to whole cache lines.
func aligned(n int) int { return (n + 15) &^ 15 }

// memory is a tape's scratch memory.
type memory struct {
	floats stack[float32]
	ints   stack[int32]
	free   [][]float32 // released, and likely still in cache
	ramp   []int32     // 0, 1, 2, …
}

func (m *memory) reset() { m.floats.top, m.ints.top, m.free = 0, 0, m.free[:0] }

func (m *memory) release(data []float32) {
	const worthKeeping = 512
	if len(data) >= worthKeeping {
		m.free = append(m.free, data)
	}
}

// Bytes returns the scratch memory that is already held.
func (m *memory) Bytes() float64 { return 4 * float64(len(m.floats.data)) }

// Matrix returns a matrix of unspecified numbers.
func (m *memory) Matrix(rows, cols int) simd.Matrix {
	for i, data := range slices.Backward(m.free) {
		if len(data) == rows*cols {
			m.free = slices.Delete(m.free, i, i+1)
			return simd.NewMatrix(data, rows, cols)
		}
	}
	return simd.NewMatrix(m.floats.cut(rows*cols), rows, cols)
}

// Zeros returns a matrix of zeros.
func (m *memory) Zeros(rows, cols int) simd.Matrix {
	zeros := m.Matrix(rows, cols)
	clear(zeros.Data)
	return zeros
}

// Ints returns n unspecified integers.
func (m *memory) Ints(n int) []int32 { return m.ints.cut(n) }

// UpTo returns 0, 1, …, n-1, which must not be changed.
func (m *memory) UpTo(n int) []int32 {
	for len(m.ramp) < n {
		m.ramp = append(m.ramp, int32(len(m.ramp)))
	}
	return m.ramp[:n]
}

// Singles returns the lists that each hold one of rows.
func (m *memory) Singles(rows []int32) simd.Lists {
	return simd.Lists{Start: m.UpTo(len(rows) + 1), Index: rows}
}

// Whole returns one list, of these rows.
func (m *memory) Whole(rows []int32) simd.Lists {
	start := m.Ints(2)
	start[0], start[1] = 0, int32(len(rows))
	return simd.Lists{Start: start, Index: rows}
}

// Padded returns so many lists, of which the first each hold one of rows and the rest are empty.
func (m *memory) Padded(rows []int32, lists int) simd.Lists {
	start := m.Ints(lists + 1)
	for i := range start {
		start[i] = int32(min(i, len(rows)))
	}
	return simd.Lists{Start: start, Index: rows}
}

// Inverse returns for each of n rows the lists of l that hold it.
func (m *memory) Inverse(l simd.Lists, n int) simd.Lists {
	start, index := m.Ints(n+2), m.Ints(len(l.Index))
	clear(start)
	for _, row := range l.Index {
		start[row+2]++
	}
	for row := range n {
		start[row+2] += start[row+1]
	}
	for list := range l.Len() { // start[row+1] moves from the beginning of the row's list to its end
		for _, row := range l.Of(list) {
			index[start[row+1]] = int32(list)
			start[row+1]++
		}
	}
	return simd.Lists{Start: start[:n+1], Index: index}
}
