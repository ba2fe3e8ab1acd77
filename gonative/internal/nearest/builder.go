package nearest

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"

	"lemango/gonative/color"
	"lemango/gonative/run"
)

// ErrNotWhole reports a count that a [Tanimoto] cannot hold exactly.
var ErrNotWhole = errors.New("a count is no whole number below 2²⁴")

// commonShare is the share of the rows from which a colour becomes a column of bytes.
// That takes at most eight times the memory of its list, and is quicker.
const commonShare = 1.0 / 64

// Builder collects the rows of a [Tanimoto].
type Builder struct {
	room run.Ledger

	mu     sync.Mutex
	colors color.Table
	usage  []usage  // by colour
	rows   [][]byte // each entry's colour and count as varints, which take a third of the room of a posting
	sizes  []float64
	free   []byte // rows are cut from large allocations
}

type usage struct {
	rows int32
	wide bool // whether a count exceeds a byte
}

const indexing, indexAdvice = "the search index", "search the library in parts"

// NewBuilder returns a builder for so many rows.
func NewBuilder(ctx context.Context, rows int) *Builder {
	return &Builder{room: run.NewLedger(ctx, 2, indexing, indexAdvice), rows: make([][]byte, rows), sizes: make([]float64, rows)}
}

// Set gives a row its counts, under distinct, mixed keys. It may be called concurrently.
func (b *Builder) Set(row int, keys []uint64, counts []float64) error {
	if slices.ContainsFunc(counts, func(x float64) bool { return !(x >= 0 && x < 1<<24 && x == math.Trunc(x)) }) {
		return ErrNotWhole
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if most := 4 * binary.MaxVarintLen32 * len(keys); cap(b.free) < most {
		b.free = make([]byte, 0, max(most, min(1<<20, 64*most)))
	}
	own, known := b.free, b.colors.Len()
	eachLayer(keys, counts, func(key uint64, count float64) {
		id := b.colors.ID(key)
		if id == len(b.usage) {
			b.usage = append(b.usage, usage{})
		}
		b.usage[id].rows++
		b.usage[id].wide = b.usage[id].wide || count > math.MaxUint8
		b.sizes[row] += count
		own = binary.AppendUvarint(binary.AppendUvarint(own, uint64(id)), uint64(count))
	})
	b.rows[row], b.free = own, own[len(own):]
	if b.colors.Len() > math.MaxInt32/4 {
		return run.ErrTooLarge
	}
	return b.room.Add(len(own) + 40*(b.colors.Len()-known))
}

// Finish returns the index.
func (b *Builder) Finish(ctx context.Context) (*Tanimoto, error) {
	t := &Tanimoto{colors: b.colors, rows: make([]int32, len(b.rows))}
	for row := range t.rows {
		t.rows[row] = int32(row)
	}
	slices.SortFunc(t.rows, func(i, j int32) int { return cmp.Or(cmp.Compare(b.sizes[i], b.sizes[j]), int(i-j)) })

	padded, listed := t.blocks()*blockRows, 0
	t.columns, t.starts = make([]int32, len(b.usage)), make([]int, len(b.usage)+1)
	for id, u := range b.usage {
		if !u.wide && float64(u.rows) >= commonShare*float64(padded) && t.width < math.MaxInt32/blockRows {
			t.columns[id] = int32(t.width)
			t.width++
			t.starts[id+1] = listed
			continue
		}
		t.columns[id], t.starts[id+1] = -1, listed // filling the list moves that to its end
		listed += int(u.rows)
	}
	if err := run.Reserve(ctx, float64(padded)*float64(t.width)+8*float64(listed), indexing, indexAdvice); err != nil {
		return nil, err
	}
	t.bytes, t.postings, t.sizes = run.Make[uint8](padded*t.width), run.Make[posting](listed), make([]float64, len(t.rows))
	for rank, row := range t.rows {
		if rank%blockRows == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		t.sizes[rank] = b.sizes[row]
		bytes := rank/blockRows*t.width*blockRows + rank%blockRows
		for rest := b.rows[row]; len(rest) > 0; {
			id, first := binary.Uvarint(rest)
			count, second := binary.Uvarint(rest[first:])
			rest = rest[first+second:]
			if column := int(t.columns[id]); column >= 0 {
				t.bytes[bytes+column*blockRows] = uint8(count)
			} else {
				t.postings[t.starts[id+1]] = posting{int32(rank), float32(count)}
				t.starts[id+1]++
			}
		}
	}
	return t, nil
}
