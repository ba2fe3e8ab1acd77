package feature

import (
	"context"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
)

func init() { Register("RandomWalk", NewRandomWalk) }

// NewRandomWalk returns the kernel with its default parameters.
func NewRandomWalk() *RandomWalk { return &RandomWalk{Length: 4} }

// RandomWalk counts the pairs of walks, one in each graph, that have the same
// sequence of vertex and edge labels (§3.1.4). Walks follow arcs.
// This map counts walks of 0 to Length edges; pairwise.RandomWalk sums over all lengths.
type RandomWalk struct {
	Length int `json:"walk_length"`

	// MarkOneWay lets a walk's labels show whether each arc has an opposite one.
	// Kernels saved in format 1 count their walks so.
	MarkOneWay bool `json:"mark_one_way,omitempty"`
}

// Check implements [Map].
func (m *RandomWalk) Check() error {
	return check.Within("walk_length", m.Length, 0, check.MaxRepeats)
}

// walkLists holds, for each vertex, the label sequences of the walks that start there.
type walkLists struct {
	start  []int
	keys   []uint64
	counts []float64
}

// Counter implements [Map]. A walk is traced to the vertex where it starts.
func (m *RandomWalk) Counter() Counter {
	var (
		now, next walkLists
		table     color.Table
		keys      []uint64
		ids       []int32
	)
	return tally.Trusted(func(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
		for length := 0; length <= m.Length && t.Round(0) == nil; length++ {
			next = walkLists{append(next.start[:0], 0), next.keys[:0], next.counts[:0]}
			for v := 0; v < g.N && t.Err() == nil; v++ {
				table.Reset()
				first := len(next.counts)
				if length == 0 {
					table.ID(color.Mix(g.Labels[v]))
					next.counts = append(next.counts, 1)
				}
				for a := g.Start[v]; length > 0 && a < g.Start[v+1]; a++ {
					if !g.Follows(a) {
						continue
					}
					lo, hi := now.start[g.Head[a]], now.start[g.Head[a]+1]
					if size := len(next.counts) + hi - lo; size > cap(next.counts) {
						if err := run.Reserve(ctx, 64*float64(size), "listing its walks", "lower walk_length"); err != nil {
							return err
						}
					}
					label := g.LabelAlong(a)
					if m.MarkOneWay {
						label = g.ArcLabel(a)
					}
					for i := range run.Resize(&keys, hi-lo) {
						keys[i] = color.Triple(g.Labels[v], now.keys[lo+i], label)
					}
					table.Number(keys, run.Resize(&ids, len(keys)))
					next.counts = append(next.counts, make([]float64, first+table.Len()-len(next.counts))...)
					for i, id := range ids {
						next.counts[first+int(id)] += now.counts[lo+i]
					}
				}
				next.keys, next.start = append(next.keys, table.Keys...), append(next.start, len(next.counts))
				for i, key := range table.Keys {
					t.Add(key, next.counts[first+i], int32(v))
				}
			}
			now, next = next, now
		}
		return t.Err()
	})
}
