package graph_test

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/run"
)

func TestLargeGraphsRunOnFewerThreads(t *testing.T) {
	threadsFor := func(large int, memory float64) (int, error) {
		inputs := slices.Repeat([]graph.Input{{Nodes: 1}}, 1100)
		for i := range large {
			inputs[i].Nodes = 1_000_000 // 96 MB
		}
		c, err := graph.Pack(inputs...)
		graphtest.Check(t, err)
		ctx := run.WithMemory(run.WithWorkers(t.Context(), 256), memory)
		src, err := graph.NewSource(ctx, c, graph.Labeling{})
		if err != nil {
			return 0, err
		}
		var threads atomic.Int64
		err = src.Each(ctx, func() func(int, *graph.Graph) error {
			threads.Add(1)
			return func(int, *graph.Graph) error { return nil }
		})
		return int(threads.Load()), err
	}
	if threads, err := threadsFor(1, 4e8); threads != 256 || err != nil {
		t.Errorf("one large graph ran on %d threads: %v", threads, err)
	}
	if threads, err := threadsFor(4, 4e8); threads != 2 || err != nil {
		t.Errorf("four large graphs ran on %d threads: %v", threads, err)
	}
	if _, err := threadsFor(1, 9e7); !errors.Is(err, run.ErrTooLarge) {
		t.Errorf("a graph that cannot fit gave %v", err)
	}
}
