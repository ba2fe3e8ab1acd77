// Command capi is liblemango, the C library that lemango.h documents. Build it
// with -buildmode=c-shared. It translates and computes nothing.
package main

// #include "types.h"
// static char *temporary_folder(void) { return getenv("TMPDIR"); }
import "C"

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

func main() {}

var (
	threads atomic.Int64
	// handles maps the address of a byte of C memory to the Go value it stands
	// for, so that a wrong or freed handle is an error and not a crash.
	handles sync.Map
	// running maps each call in progress, by its function to cancel it, to the address of its lemango_error.
	running sync.Map
	version = C.CString(C.LEMANGO_VERSION)
)

//export lemango_version
func lemango_version() *C.const_char { return version }

//export lemango_cancel
func lemango_cancel(message *C.const_error) (cancelled C.int) {
	for cancel, address := range running.Range {
		if message == nil || address == uintptr(unsafe.Pointer(message)) {
			(*cancel.(*context.CancelFunc))()
			cancelled++
		}
	}
	return cancelled
}

//export lemango_set_threads
func lemango_set_threads(n C.int) { threads.Store(int64(n)) }

//export lemango_free
func lemango_free(pointer unsafe.Pointer) {
	if value, ok := handles.LoadAndDelete(uintptr(pointer)); ok {
		if closer, ok := value.(interface{ Close() }); ok {
			closer.Close()
		}
	}
	C.free(pointer)
}

// guard runs an export, and turns its errors and panics into a status and a
// message. The pointers in required must not be NULL.
func guard(message *C.lemango_error, do func(ctx context.Context) error, required ...bool) C.lemango_status {
	err := errors.New("an argument that is required is NULL")
	if !slices.Contains(required, false) {
		ctx, cancel := context.WithCancel(run.WithWorkers(context.Background(), int(threads.Load())))
		defer cancel()
		running.Store(&cancel, uintptr(unsafe.Pointer(message)))
		defer running.Delete(&cancel)
		err = run.Guard(func() error { return do(run.WithTempDir(ctx, C.GoString(C.temporary_folder()))) })
	}
	if message != nil {
		text, n := view[byte](&message.message[0], len(message.message)), 0
		if err != nil {
			n = copy(text[:len(text)-1], err.Error())
		}
		text[n] = 0
	}
	return C.lemango_status(run.StatusOf(err))
}

func give[H any](out **H, value any) {
	*out = (*H)(C.malloc(1))
	handles.Store(uintptr(unsafe.Pointer(*out)), value)
}

func take[T, H any](handle *H, kind string) (T, error) {
	stored, _ := handles.Load(uintptr(unsafe.Pointer(handle)))
	value, ok := stored.(T)
	if !ok {
		return value, fmt.Errorf("the %s is not a live handle of that kind", kind)
	}
	return value, nil
}

// view returns n items of the caller's memory, or none for NULL.
func view[T, P any](pointer *P, n int) []T {
	if pointer == nil || n < 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(pointer)), n)
}

func viewMatrix(m *C.const_matrix) graph.Attributes {
	return graph.Attributes{Dim: int(m.columns), Data: view[float64](m.data, int(m.rows*m.columns))}
}

// allocate returns n items of C memory.
func allocate[T any](n int) []T {
	var item T
	return unsafe.Slice((*T)(C.malloc(C.size_t(uintptr(n+1)*unsafe.Sizeof(item)))), n+1)[:n]
}

func pointerTo[P, T any](s []T) *P { return (*P)(unsafe.Pointer(unsafe.SliceData(s))) }

// copyOut returns a copy in C memory.
func copyOut[P, T any](s []T) *P { return pointerTo[P](append(allocate[T](len(s))[:0], s...)) }

func matrixOut(rows int, a graph.Attributes) C.lemango_matrix {
	return C.lemango_matrix{rows: C.int64_t(rows), columns: C.int64_t(a.Dim), data: copyOut[C.double](a.Data)}
}
