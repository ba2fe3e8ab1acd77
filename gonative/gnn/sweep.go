package gnn

import (
	"context"
	"sync/atomic"

	"lemango/gonative/run"
)

// blockRows is the number of sets that go through several steps together, so
// that the activations of a large graph cross memory once and not once a step.
const blockRows = 256

// sharedRows is the number of sets from which a sweep is worth a second thread.
const sharedRows = 16 * blockRows

func (l *level) blocks(yield func(lo, hi int) bool) {
	for lo := 0; lo < l.len() && yield(lo, min(lo+blockRows, l.len())); {
		lo += blockRows
	}
}

// stage is a step on the sets lo to hi-1. Its data is an argument, since a closure would allocate.
type stage[T any] func(work T, p *pass, lo, hi int)

// sweep takes each block of sets through two stages. One large graph can
// outweigh the rest of its batch, so a thread that has run out of graphs takes
// over the second stage, which must write nothing that the first uses on later
// blocks. Each stage meets the blocks in order either way, and rounds the same.
func sweep[T any](p *pass, l *level, work T, first, second stage[T]) {
	if l.len() >= sharedRows && p.idle.borrow() {
		defer p.idle.Add(1)
		pipeline(p, l, work, first, second)
		return
	}
	for lo, hi := range l.blocks {
		first(work, p, lo, hi)
		second(work, p, lo, hi)
	}
}

func pipeline[T any](p *pass, l *level, work T, first, second stage[T]) {
	p.upTo(blockRows + 1) // so that neither stage grows it
	ready := make(chan [2]int, l.len()/blockRows+1)
	err := run.For(run.WithWorkers(context.Background(), 2), 2, func(task int) error {
		if task == 0 {
			defer close(ready)
			for lo, hi := range l.blocks {
				first(work, p, lo, hi)
				ready <- [2]int{lo, hi}
			}
			return nil
		}
		for block := range ready {
			second(work, p, block[0], block[1])
		}
		return nil
	})
	if err != nil {
		panic(err) // a stage panicked: hand that on to the guard of the graph's own thread
	}
}

// middle cuts a block in two, for a step whose rows are independent.
func middle(lo, hi int) int { return min(lo+blockRows/2, hi) }

// idleThreads counts the threads without a task. It is negative while tasks wait for a thread.
type idleThreads struct{ atomic.Int32 }

func (t *idleThreads) borrow() bool {
	n := t.Load()
	return n > 0 && t.CompareAndSwap(n, n-1)
}
