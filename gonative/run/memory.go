package run

import (
	"context"
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync/atomic"
	"unsafe"
)

// Small is the size in bytes below which a need is met without asking the system.
const Small = 32 << 20

// WithMemory makes the work under ctx behave as if only so many bytes were free.
func WithMemory(ctx context.Context, bytes float64) context.Context {
	return context.WithValue(ctx, memoryKey, bytes)
}

// Available returns the number of bytes that the process may still allocate.
// Sizes are floats throughout, so that absurd ones do not wrap around.
func Available(ctx context.Context) float64 {
	if bytes, ok := ctx.Value(memoryKey).(float64); ok {
		return bytes
	}
	heap := []metrics.Sample{
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(heap)
	return max(0, systemMemory(float64(heap[0].Value.Uint64()), float64(heap[1].Value.Uint64())))
}

// Reserve returns an error that wraps [ErrTooLarge] unless bytes are available.
// Go cannot recover from running out of memory, so every large allocation asks
// here first. The message reads "what needs ...; advice".
func Reserve(ctx context.Context, bytes float64, what, advice string) error {
	if bytes < Small || bytes <= 0.9*Available(ctx) {
		return nil
	}
	debug.FreeOSMemory()
	free := 0.9 * Available(ctx)
	if bytes <= free {
		return nil
	}
	return fmt.Errorf("%w: %s needs %s of memory and %s can be had; %s",
		ErrTooLarge, what, size(bytes), size(free), advice)
}

// Admit takes the scratch memory that each graph needs. It refuses a graph that
// cannot fit, and otherwise returns ctx with as many threads as fit side by side.
func Admit(ctx context.Context, bytes []float64, advice string) (context.Context, error) {
	if len(bytes) == 0 || slices.Max(bytes)*float64(min(len(bytes), Workers(ctx))) < Small {
		return ctx, nil
	}
	most := slices.Max(bytes)
	if err := Reserve(ctx, most, fmt.Sprintf("graph %d", slices.Index(bytes, most)), advice); err != nil {
		return ctx, err
	}
	workers, room := 0, Available(ctx)/2
	for _, b := range slices.Backward(slices.Sorted(slices.Values(bytes))) {
		if room -= b; room < 0 || workers == Workers(ctx) {
			break
		}
		workers++
	}
	if workers == len(bytes) { // all fit at once, and spare threads may still share a graph
		return ctx, nil
	}
	return WithWorkers(ctx, max(1, workers)), nil
}

func size(bytes float64) string {
	switch {
	case math.IsInf(bytes, 0) || math.IsNaN(bytes):
		return "an astronomical amount"
	case bytes < 1e9:
		return fmt.Sprintf("%.0f MB", bytes/1e6)
	case bytes < 1e12:
		return fmt.Sprintf("%.1f GB", bytes/1e9)
	}
	return fmt.Sprintf("%.4g TB", bytes/1e12)
}

// Make is make([]T, n). It asks for huge pages for a large slice, whose page
// faults would otherwise cost as much as the work done in it, and see [Expect].
func Make[T any](n int) []T {
	s := make([]T, n)
	if bytes := n * int(unsafe.Sizeof(s[0])); bytes >= 4<<20 {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), bytes))
		expectWhileLive(s)
	}
	return s
}

// Resize sets the length of the scratch slice *s to n and returns it. Its
// contents are unspecified. A large old array goes back to the system before
// the new one is taken, so that the two are never held together.
func Resize[T any](s *[]T, n int) []T {
	if n > cap(*s) {
		var element T
		room := n
		if uintptr(n)*unsafe.Sizeof(element) < Small {
			room = max(n, 2*cap(*s))
		} else if *s != nil {
			*s = nil
			debug.FreeOSMemory()
		}
		*s = Make[T](room)
	}
	*s = (*s)[:n]
	return *s
}

// Zeros is [Resize] with the contents cleared.
func Zeros[T any](s *[]T, n int) []T {
	clear(Resize(s, n))
	return *s
}

// Ledger follows a result that grows while threads collect it. Its copies share one total.
type Ledger struct {
	ctx          context.Context
	what, advice string
	headroom     float64
	held         *atomic.Int64
}

// NewLedger returns a ledger that refuses to go on unless headroom times what it holds is still available.
func NewLedger(ctx context.Context, headroom float64, what, advice string) Ledger {
	return Ledger{ctx, what, advice, headroom, &atomic.Int64{}}
}

// Add records more bytes, and calls [Reserve] now and then.
func (l Ledger) Add(bytes int) error {
	if now := l.held.Add(int64(bytes)); now/Small > (now-int64(bytes))/Small {
		return Reserve(l.ctx, l.headroom*float64(now), l.what, l.advice)
	}
	return nil
}
