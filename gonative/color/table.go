package color

import (
	"math/bits"
	"slices"

	"lemango/gonative/run"
)

// Table numbers colours from 0 in order of first appearance. It is an
// open-addressing hash table that takes its slots from the colours' own bits,
// leaving the lowest eight for callers to partition by. The zero value is empty.
type Table struct {
	Keys  []uint64 // the colours, by number
	slots []int32  // one more than a number, or 0 if free
}

const (
	// cachedSlots is the size up to which a table stays sparse. Below it
	// collisions cost most, and above it cache misses do.
	cachedSlots = 1 << 16
	// burst is the number of colours inserted between checks for room.
	burst = 1 << 12
)

// Reset empties the table and keeps its memory.
func (t *Table) Reset() { t.Keys, t.slots = t.Keys[:0], t.slots[:0] }

// Len returns the number of distinct colours.
func (t *Table) Len() int { return len(t.Keys) }

// Expect makes room for extra more colours.
func (t *Table) Expect(extra int) {
	need := len(t.Keys) + extra
	if need >= cap(t.Keys) {
		t.Keys = append(run.Make[uint64](max(need+1, 2*cap(t.Keys)))[:0], t.Keys...)
	}
	if 2*need < len(t.slots) {
		return
	}
	size := 2 << bits.Len(uint(need)|7)
	if size < cachedSlots {
		size *= 2
	}
	run.Zeros(&t.slots, size)
	mask := uint64(size - 1)
	for id, key := range t.Keys {
		s := key >> 8 & mask
		for t.slots[s] != 0 {
			s = (s + 1) & mask
		}
		t.slots[s] = int32(id + 1)
	}
}

// Number stores the number of keys[i] in ids[i], adding the colours that are new.
func (t *Table) Number(keys []uint64, ids []int32) {
	for len(keys) > 0 {
		n := min(len(keys), burst)
		t.Expect(n)
		t.insert(keys[:n], ids[:n])
		keys, ids = keys[n:], ids[n:]
	}
}

// insert needs room for all keys. Whether a colour is new cannot be predicted,
// so both cases take the same branch: the colour is written after the last
// known one, and a free slot counts as pointing there.
func (t *Table) insert(keys []uint64, ids []int32) {
	slots, known := t.slots, t.Keys[:cap(t.Keys)]
	mask, next := uint64(len(slots)-1), int32(len(t.Keys))
	ids = ids[:len(keys)]
	for i, key := range keys {
		known[next] = key
		for s := key >> 8 & mask; ; s = (s + 1) & mask {
			id := slots[s] - 1
			free := id >> 31 // all ones if the slot is free
			id += free & (next + 1)
			if known[id] == key {
				slots[s], ids[i] = id+1, id
				next -= free
				break
			}
		}
	}
	t.Keys = known[:next]
}

// ID returns the number of key, adding it if it is new.
func (t *Table) ID(key uint64) int {
	if len(t.Keys)+1 >= cap(t.Keys) || 2*len(t.Keys)+2 >= len(t.slots) {
		t.Expect(16)
	}
	mask := uint64(len(t.slots) - 1)
	for s := key >> 8 & mask; ; s = (s + 1) & mask {
		if t.slots[s] == 0 {
			t.Keys = append(t.Keys, key)
			t.slots[s] = int32(len(t.Keys))
		}
		if id := int(t.slots[s]) - 1; t.Keys[id] == key {
			return id
		}
	}
}

// Find returns the number of key, or -1 if the table lacks it.
func (t *Table) Find(key uint64) int {
	if len(t.slots) == 0 {
		return -1
	}
	mask := uint64(len(t.slots) - 1)
	for s := key >> 8 & mask; ; s = (s + 1) & mask {
		if id := int(t.slots[s]) - 1; id < 0 || t.Keys[id] == key {
			return id
		}
	}
}

// Distinct empties the table, fills it with keys and returns its length.
func (t *Table) Distinct(keys []uint64) int {
	t.Reset()
	var ids [256]int32
	t.Expect(min(len(keys), burst))
	for part := range slices.Chunk(keys, len(ids)) {
		t.Number(part, ids[:])
	}
	return t.Len()
}
