package kernel

import (
	"math/bits"

	"lemango/gonative/run"
)

type sparseRow struct {
	index  []int32
	values []float64
}

// rowSorter puts vectors in order of columns. It serves one goroutine.
type rowSorter struct {
	columns Columns
	sorted  []uint64 // a column in the upper half, and a place in the vector in the lower
	starts  []int32
	free    sparseRow // rows are cut from large allocations
}

func (s *rowSorter) row(v *entries) sparseRow {
	// Columns rise with colours, which are uniform: after a counting sort by the
	// leading bits, an insertion sort has next to nothing left to do.
	n := len(v.keys)
	shift := 63 - bits.Len(uint(n))
	starts, sorted := run.Zeros(&s.starts, 2<<bits.Len(uint(n))+1), run.Resize(&s.sorted, n)
	for _, key := range v.keys {
		starts[key>>shift+1]++
	}
	var sum int32
	for b, size := range starts {
		sum += size
		starts[b] = sum
	}
	for i, key := range v.keys {
		sorted[starts[key>>shift]] = uint64(i)
		starts[key>>shift]++
	}
	kept := 0
	for _, i := range sorted {
		column := s.columns.Find(v.keys[i])
		if column < 0 {
			continue
		}
		entry, p := uint64(column)<<32|i, kept
		for ; p > 0 && sorted[p-1] > entry; p-- {
			sorted[p] = sorted[p-1]
		}
		sorted[p] = entry
		kept++
	}
	if cap(s.free.index) < kept {
		room := max(kept, min(1<<14, 64*kept))
		s.free = sparseRow{make([]int32, 0, room), make([]float64, 0, room)}
	}
	index, values := s.free.index, s.free.values
	for _, entry := range sorted[:kept] {
		if column, last := int32(entry>>32), len(index)-1; last >= 0 && index[last] == column {
			values[last] += v.values[uint32(entry)]
		} else {
			index, values = append(index, column), append(values, v.values[uint32(entry)])
		}
	}
	s.free = sparseRow{index[len(index):], values[len(values):]}
	return sparseRow{index, values}
}
