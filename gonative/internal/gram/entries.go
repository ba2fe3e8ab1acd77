package gram

import "lemango/gonative/run"

// entries holds the records of one bucket, in order of rows.
type entries struct {
	keys    []uint64
	rows    []int32
	values  []float64
	weights []uint16
	shapes  []float64 // for a transport, the rest of each histogram
	buffer  []record
}

// load reads the size records of a bucket.
func (e *entries) load(s *Store, bucket, size int) error {
	keys, rows := run.Resize(&e.keys, size), run.Resize(&e.rows, size)
	values, weights := run.Resize(&e.values, size), run.Resize(&e.weights, size)
	e.shapes = e.shapes[:0]
	n, width := 0, s.join.width()
	for _, b := range s.blocks {
		lo, hi := int(b.start[bucket]), int(b.start[bucket+1])
		var records []record
		if b.records != nil {
			records = b.records[lo:hi]
		} else if lo < hi {
			records = run.Resize(&e.buffer, hi-lo)
			if _, err := s.file.ReadAt(bytesOf(records), b.offset+int64(lo*recordBytes)); err != nil {
				return spillError(err)
			}
		}
		for _, r := range records {
			keys[n], rows[n], values[n], weights[n] = r.key, int32(b.first)+int32(r.row), float64(r.value), r.weight
			if r.value >= wideFlag {
				wide := b.wide[r.value-wideFlag:][:width]
				values[n], e.shapes = wide[0], append(e.shapes, wide[1:]...)
			}
			n++
		}
	}
	return nil
}
