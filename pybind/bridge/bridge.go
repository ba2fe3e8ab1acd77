// Package bridge is what gopy binds for Python. It translates and computes nothing.
//
// Only integers and strings cross, so Python holds no proxy of a Go value. A
// call names an operation and gives its request as JSON, with a table of arrays
// beside it (see package document). Only the table has addresses, of memory that
// Python keeps alive until [Close]. The call runs on a goroutine while Python waits
// in short steps, between which it draws the progress bar, notices Ctrl-C and
// answers questions.
package bridge

import (
	"context"
	"encoding/hex"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"lemango/gonative/kernel"
	"lemango/gonative/run"
)

var (
	handles    sync.Map // calls, and what operations keep, by number
	lastHandle atomic.Int64
)

// keep holds a value under a handle that Python has opened, and so will close.
// The value must not point into the request, whose arrays Python then frees.
func keep(handle int64, value interface{ Close() }) { handles.Store(handle, value) }

func lookup[T any](handle int64) (value T, ok bool) {
	stored, _ := handles.Load(handle)
	value, ok = stored.(T)
	return value, ok
}

type call struct {
	progress  run.Progress
	cancel    context.CancelFunc
	done      chan struct{}
	reply     message
	questions chan *question

	// Only Python's thread touches these.
	shown message   // the last that Wait returned
	asked *question // the one that awaits Answer
}

// Close stops the call and waits until it has let go of Python's memory.
func (c *call) Close() {
	c.cancel()
	<-c.done
}

// Open returns a handle for a call or for something to keep, which [Close] must release.
func Open() int64 { return lastHandle.Add(1) }

// Start begins an operation on at most so many threads. tempDir is the value of TMPDIR, in hexadecimal.
func Start(handle int64, operation, request, arrays string, threads int64, tempDir string) {
	c := &call{done: make(chan struct{}), questions: make(chan *question)}
	ctx := run.WithProgress(run.WithWorkers(context.Background(), int(threads)), &c.progress)
	dir, _ := hex.DecodeString(tempDir)
	ctx = run.WithTempDir(ctx, string(dir))
	ctx = kernel.WithFunctions(ctx, pythonFunction)
	ctx, c.cancel = context.WithCancel(context.WithValue(ctx, callKey{}, c))
	keep(handle, c)
	inBackground(func() {
		defer close(c.done)
		err := run.Guard(func() error {
			m := message{[]byte(request), parseTable(arrays)}
			for _, array := range m.arrays {
				defer run.Expect(array.Bytes)() // it may be an output, from np.empty
			}
			result, err := operations[operation](ctx, m)
			if err == nil {
				c.reply, err = newMessage(map[string]any{"result": result})
			}
			return err
		})
		if err != nil {
			c.reply, _ = newMessage(failure(err)) // numbers and strings always encode
		}
	})
}

// idle reaches the goroutines whose calls have ended.
var idle = make(chan func())

// inBackground runs work on a goroutine of its own. It takes one of an earlier
// call if it can, since growing a new stack would take longer than a small call's work.
func inBackground(work func()) {
	select {
	case idle <- work:
	default:
		go func() {
			for ; ; work = <-idle {
				work()
				work = nil // which holds the call's reply
			}
		}()
	}
}

// Wait returns the reply to a call, or a question, or within so many milliseconds its progress.
func Wait(handle, milliseconds int64) string {
	c, ok := lookup[*call](handle)
	if !ok {
		return `{"error": "RuntimeError", "message": "the call is closed"}`
	}
	select {
	case <-c.done:
		c.shown = c.reply
	case c.asked = <-c.questions:
		c.shown = c.asked.message
	case <-alarm(time.Duration(milliseconds) * time.Millisecond):
		stage, done := c.progress.Read()
		c.shown, _ = newMessage(map[string]any{"stage": stage, "done": done})
	}
	return string(c.shown.text)
}

// pending is the last alarm that was set.
var pending struct {
	sync.Mutex
	due  time.Time
	ring chan struct{}
}

// alarm returns a channel that is closed within the delay. Calls in quick
// succession share one, since setting a timer may have to wake another thread.
func alarm(delay time.Duration) <-chan struct{} {
	pending.Lock()
	defer pending.Unlock()
	if left := time.Until(pending.due); left <= delay/2 || left > delay {
		ring := make(chan struct{})
		pending.due, pending.ring = time.Now().Add(delay), ring
		time.AfterFunc(delay, func() { close(ring) })
	}
	return pending.ring
}

// Arrays returns the table of what [Wait] last returned. Its memory lasts until the next Wait, [Answer] or [Close].
func Arrays(handle int64) string {
	if c, ok := lookup[*call](handle); ok {
		return formatTable(c.shown.arrays)
	}
	return ""
}

// Close releases a handle. Closing twice does no harm.
func Close(handle int64) {
	if value, ok := handles.LoadAndDelete(handle); ok {
		value.(interface{ Close() }).Close()
	}
}

// Cores returns the number of cores that the process may use.
func Cores() int64 { return int64(runtime.GOMAXPROCS(0)) }
