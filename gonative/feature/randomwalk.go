package feature

import (
	"cmp"
	"context"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

func init() {
	Register("RandomWalk", func() Map { return &RandomWalk{Length: 4} })
}

// RandomWalk counts the pairs of walks, one in each graph, that have the same
// sequence of vertex and edge labels (§3.1.4). Walks follow arcs.
//
// Without Decay it counts walks of 0 to Length edges, as features. With Decay
// it sums over all lengths l with the weight Decay^l, pair by pair, and refuses
// directed graphs and graphs on which that series diverges.
type RandomWalk struct {
	Length int      `json:"walk_length"`
	Decay  *float64 `json:"decay"`

	// MarkOneWay lets a walk's labels show whether each arc has an opposite one.
	// Kernels saved in format 1 count their walks so.
	MarkOneWay bool `json:"mark_one_way,omitempty"`
}

// Check implements [Map].
func (m *RandomWalk) Check() error {
	var decay error
	if m.Decay != nil {
		decay = positive("decay", *m.Decay)
	}
	return cmp.Or(within("walk_length", m.Length, 0, maxRepeats), decay)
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
	return func(ctx context.Context, g *graph.Graph, t *Tally) error {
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
						keys[i] = triple(g.Labels[v], now.keys[lo+i], label)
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
	}
}
