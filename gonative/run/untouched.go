package run

import (
	"runtime"
	"sync"
	"unsafe"
	"weak"
)

// The system counts a page as used only once it is written, so a large array that
// is yet to be filled would look like free memory. Such arrays are listed here.
var expected sync.Map // from *span to a function that reports whether its memory is still allocated

type span struct{ address, bytes uintptr }

// Expect makes [Available] count the pages of a slice as used before they are written,
// until the result is called. It does not keep the slice alive.
func Expect[T any](s []T) (forget func()) { return expect(s, func() bool { return true }) }

// expectWhileLive is [Expect] for a whole allocation of Go's, until it is collected.
func expectWhileLive[T any](s []T) {
	pointer := weak.Make(&s[0])
	forget := expect(s, func() bool { return pointer.Value() != nil })
	runtime.AddCleanup(&s[0], func(forget func()) { forget() }, forget)
}

func expect[T any](s []T, allocated func() bool) (forget func()) {
	var element T
	bytes := uintptr(len(s)) * unsafe.Sizeof(element)
	if bytes < Small {
		return func() {}
	}
	memory := &span{uintptr(unsafe.Pointer(&s[0])), bytes}
	expected.Store(memory, allocated)
	return func() { expected.Delete(memory) }
}

// eachExpected visits the listed spans. Spans that start alike count once: an array may be in several calls.
func eachExpected(visit func(span)) {
	longest := map[uintptr]uintptr{}
	for key, allocated := range expected.Range {
		if s := key.(*span); allocated.(func() bool)() {
			longest[s.address] = max(longest[s.address], s.bytes)
		}
	}
	for address, bytes := range longest {
		visit(span{address, bytes})
	}
}
