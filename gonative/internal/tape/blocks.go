package tape

import (
	"context"
	"sync/atomic"

	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// blockRows is the number of rows that go through all the terms of a sum together.
const blockRows = 256

// SharedRows is the number of rows from which a sum is worth a second thread. One
// large graph can outweigh the rest of its batch, so a thread that has run out of
// graphs helps. The blocks are the same either way, and so is the rounding.
const SharedRows = 16 * blockRows

// IdleThreads counts the threads without a task. It is negative while tasks wait for a thread.
type IdleThreads struct{ atomic.Int32 }

func (t *IdleThreads) borrow() bool {
	n := t.Load()
	return n > 0 && t.CompareAndSwap(n, n-1)
}

func (v *Value) blocks(yield func(lo, hi int) bool) {
	for lo := 0; lo < v.Rows && yield(lo, min(lo+blockRows, v.Rows)); {
		lo += blockRows
	}
}

func (t *Tape) forwardBlocks(v *Value) {
	if v.Rows < SharedRows || !t.idle.borrow() {
		for lo, hi := range v.blocks {
			t.forward(v, lo, hi)
		}
		return
	}
	var taken atomic.Int64
	work := func() {
		for hi := int(taken.Add(blockRows)); hi-blockRows < v.Rows; hi = int(taken.Add(blockRows)) {
			t.forward(v, hi-blockRows, min(hi, v.Rows))
		}
	}
	t.together(work, work)
}

// backwardBlocks gives a second thread the inputs' slopes, which the weights' gradient never reads.
func (t *Tape) backwardBlocks(v *Value) {
	if v.Rows < SharedRows || !t.idle.borrow() {
		for lo, hi := range v.blocks {
			t.weightsBack(v, lo, hi)
			t.inputsBack(v, lo, hi)
		}
		return
	}
	ready := make(chan [2]int, v.Rows/blockRows+1)
	t.together(func() {
		defer close(ready)
		for lo, hi := range v.blocks {
			t.weightsBack(v, lo, hi)
			ready <- [2]int{lo, hi}
		}
	}, func() {
		for block := range ready {
			t.inputsBack(v, block[0], block[1])
		}
	})
}

// together runs two tasks with the thread that was borrowed, and gives it back.
func (t *Tape) together(tasks ...func()) {
	defer t.idle.Add(1)
	err := run.For(run.WithWorkers(context.Background(), len(tasks)), len(tasks), func(i int) error {
		tasks[i]()
		return nil
	})
	if err != nil {
		panic(err) // a task panicked: hand that on to the guard of the graph's own thread
	}
}

// blockRamp is 0, 1, …, blockRows, and blockEnds is 0 before each of these.
var blockRamp, blockEnds = func() (ramp [blockRows + 1]int32, ends [blockRows + 1][2]int32) {
	for i := range ramp {
		ramp[i], ends[i][1] = int32(i), int32(i)
	}
	return ramp, ends
}()

// firstRows returns one list, of the first n rows of a block.
func firstRows(n int) simd.Lists { return simd.Lists{Start: blockEnds[n][:], Index: blockRamp[:n]} }
