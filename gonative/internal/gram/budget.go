package gram

import (
	"context"
	"sync"

	"lemango/gonative/run"
)

// unasked is the number of bytes that are granted without asking the system.
const unasked = 1 << 20

// Budget is the memory that the stores of one collection share.
type Budget struct {
	rows      float64
	available func() float64 // when first asked

	mu               sync.Mutex
	records, grouped float64 // bytes granted so far
}

// NewBudget returns the budget for stores of so many rows.
func NewBudget(ctx context.Context, rows int) *Budget {
	return &Budget{rows: float64(rows), available: sync.OnceValue(func() float64 { return run.Available(ctx) })}
}

// usual limits the records, and also their grouped form. Spilling costs little,
// but each pass sweeps the whole matrix, so the limit grows with that.
func (b *Budget) usual() float64 { return min(b.available()/8, 5e8+4*b.rows*b.rows) }

// lasting limits an index, which is worth more memory, as passes would recur in every call.
func (b *Budget) lasting() float64 { return min(b.available()/4, 1<<35) }

// claim adds bytes to an account of b, if that stays within the limit.
func (b *Budget) claim(account *float64, bytes float64, limit func() float64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if total := *account + bytes; total > unasked && total > limit() {
		return false
	}
	*account += bytes
	return true
}
