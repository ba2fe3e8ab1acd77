package run

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"
)

func TestEachReportsTheLowestFailure(t *testing.T) {
	err := For(WithWorkers(t.Context(), 8), 1000, func(task int) error {
		if task >= 500 {
			return fmt.Errorf("task %d", task)
		}
		return nil
	})
	if err == nil || err.Error() != "task 500" {
		t.Errorf("got %v", err)
	}
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	err := For(WithWorkers(t.Context(), 4), 100, func(int) error { panic("bug") })
	if StatusOf(err) != Internal {
		t.Errorf("got %v", err)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	done := 0
	err := For(WithWorkers(ctx, 1), 100, func(int) error { done++; cancel(); return nil })
	if StatusOf(err) != Cancelled || done != 1 {
		t.Errorf("got %v after %d tasks", err, done)
	}
}

func TestReserveAndAdmit(t *testing.T) {
	ctx := WithWorkers(WithMemory(t.Context(), 1e9), 8)
	for bytes, fits := range map[float64]bool{5e8: true, 2e9: false, math.Inf(1): false} {
		if err := Reserve(ctx, bytes, "it", "stop"); errors.Is(err, ErrTooLarge) == fits {
			t.Errorf("%g bytes: %v", bytes, err)
		}
	}
	ctx, err := Admit(ctx, []float64{2e8, 1, 2e8, 2e8}, "stop")
	if err != nil || Workers(ctx) != 2 {
		t.Errorf("got %d workers, %v", Workers(ctx), err)
	}
}
