// Package run governs how a computation uses the machine: its threads, its
// memory and its progress reports. All three travel in a [context.Context],
// which also cancels the work. Results never depend on these settings.
package run

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

type key int

const (
	workersKey key = iota
	memoryKey
	progressKey
	tempDirKey
)

// WithWorkers limits the work under ctx to n threads. With n < 1 it uses every core.
func WithWorkers(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, workersKey, n)
}

// Workers returns the number of threads that work under ctx may use.
func Workers(ctx context.Context) int {
	if n, _ := ctx.Value(workersKey).(int); n > 0 {
		return min(n, 1024)
	}
	return runtime.GOMAXPROCS(0)
}

// Each runs the tasks 0 to n-1 in parallel, starting them in order. Every
// thread calls newWorker once and runs its tasks through the result, which can
// so own scratch memory.
//
// After a failure no further task starts, and the error of the lowest failed
// task is returned. A panic becomes an error that wraps [ErrInternal]; all
// goroutines of this module start here for that reason.
func Each(ctx context.Context, n int, newWorker func() func(task int) error) error {
	var (
		next   atomic.Int64
		mu     sync.Mutex
		first  error
		failed = n
	)
	work := func() {
		task := -1
		err := Guard(func() error {
			do := newWorker()
			for task = int(next.Add(1) - 1); task < n; task = int(next.Add(1) - 1) {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := do(task); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			next.Store(int64(n))
			mu.Lock()
			defer mu.Unlock()
			if task < failed {
				first, failed = err, task
			}
		}
	}
	var others sync.WaitGroup
	for range min(Workers(ctx), n) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return first
}

// For is [Each] for tasks that need no scratch memory.
func For(ctx context.Context, n int, do func(task int) error) error {
	return Each(ctx, n, func() func(int) error { return do })
}
