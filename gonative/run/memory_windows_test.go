package run

import (
	"runtime"
	"testing"
)

func TestWindowsReportsItsMemory(t *testing.T) {
	if bytes := Available(t.Context()); bytes < Small || bytes > 1e15 {
		t.Errorf("%g bytes are available", bytes)
	}
}

func TestUntouchedPagesCountUntilTheyAreWritten(t *testing.T) {
	const size = 4 * Small
	memory := Make[byte](size)
	before := untouched()
	for i := range memory {
		memory[i] = 1
	}
	if written := before - untouched(); written < size/2 || written > size {
		t.Errorf("%g of %d bytes count as written", written, size)
	}
	runtime.KeepAlive(memory)
}
