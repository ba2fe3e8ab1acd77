// Package bridge is what gopy binds for Python. It translates and computes nothing.
//
// Only integers and strings cross, so Python holds no proxy of a Go value. A
// call names an operation and gives its request as JSON, in which an array is
// the address and length of memory that Python keeps alive until [Close]. The
// call runs on a goroutine while Python waits in short steps, between which it
// draws the progress bar and notices Ctrl-C.
package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"lemango/gonative/run"
)

var (
	handles    sync.Map // calls and indexes, by number
	lastHandle atomic.Int64
)

func lookup[T any](handle int64) (value T, ok bool) {
	stored, _ := handles.Load(handle)
	value, ok = stored.(T)
	return value, ok
}

type call struct {
	progress run.Progress
	cancel   context.CancelFunc
	done     chan struct{}
	result   any // holds the arrays that reply points to
	reply    string
}

// Close stops the call and waits until it has let go of Python's memory.
func (c *call) Close() {
	c.cancel()
	<-c.done
}

// Open returns a handle for a call or an index, which [Close] must release.
func Open() int64 { return lastHandle.Add(1) }

// Start begins an operation on at most so many threads.
func Start(handle int64, operation, request string, threads int64) {
	c := &call{done: make(chan struct{})}
	ctx := run.WithProgress(run.WithWorkers(context.Background(), int(threads)), &c.progress)
	ctx, c.cancel = context.WithCancel(ctx)
	handles.Store(handle, c)
	go func() {
		defer close(c.done)
		var text []byte
		err := run.Guard(func() (err error) {
			if c.result, err = operations[operation](ctx, []byte(request)); err == nil {
				text, err = json.Marshal(map[string]any{"status": run.OK, "result": c.result})
			}
			return err
		})
		if err != nil {
			text, _ = json.Marshal(failure(err)) // numbers and strings always encode
		}
		c.reply = string(text)
	}()
}

// Wait returns the reply to a call, or after so many milliseconds its progress.
func Wait(handle, milliseconds int64) string {
	c, ok := lookup[*call](handle)
	if !ok {
		return fmt.Sprintf(`{"status": %d, "message": "the call is closed"}`, run.Internal)
	}
	select {
	case <-c.done:
		return c.reply
	case <-time.After(time.Duration(milliseconds) * time.Millisecond):
		stage, done := c.progress.Read()
		return fmt.Sprintf(`{"stage": %q, "done": %g}`, stage, done)
	}
}

// Close releases a call or an index. Closing twice does no harm.
func Close(handle int64) {
	if value, ok := handles.LoadAndDelete(handle); ok {
		value.(interface{ Close() }).Close()
	}
}

// Cores returns the number of cores that the process may use.
func Cores() int64 { return int64(runtime.GOMAXPROCS(0)) }
