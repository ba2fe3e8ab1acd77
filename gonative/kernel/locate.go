package kernel

import (
	"context"
	"slices"

	"lemango/gonative/graph"
)

// Occurrence is a place where a feature is counted.
type Occurrence struct {
	Graph int     `json:"graph"`
	Roots []int32 `json:"roots"` // the vertices that form the feature
	Round int     `json:"round"` // the rounds of refinement behind it
	// Vertices lists, in increasing order, those within Round edges of the roots.
	Vertices []int32 `json:"vertices"`
}

// Locate returns the first occurrence of a column's feature in the graphs, or nil.
func (f *Fitted) Locate(ctx context.Context, graphs *graph.Collection, columns Columns, column int) (*Occurrence, error) {
	vs, err := f.vectors(ctx, graphs, columns)
	if err != nil {
		return nil, err
	}
	v := vs.newVector()
	for i := range graphs.Len() {
		if err := v.set(ctx, i); err != nil {
			return nil, &graph.Error{Graph: i, Err: err}
		}
		entry := slices.IndexFunc(v.entries().keys, func(key uint64) bool { return columns.Find(key) == column })
		if entry < 0 {
			continue
		}
		var found *Occurrence
		tried := make([]bool, len(v.entries().keys)) // by an origin's first entry, which fixes the others
		err := v.trace(ctx, func(o origin) {
			if found != nil || tried[o.entries[0]] {
				return
			}
			tried[o.entries[0]] = true
			if slices.Contains(o.entries, entry) {
				found = &Occurrence{Graph: i, Roots: slices.Clone(o.at), Round: o.round}
			}
		})
		if err != nil {
			return nil, err
		}
		if found != nil {
			return found, found.surround(ctx, graphs.Slice(i, i+1))
		}
	}
	return nil, nil
}

// surround fills in Vertices, given the occurrence's graph alone.
func (o *Occurrence) surround(ctx context.Context, single *graph.Collection) error {
	src, err := graph.NewSource(ctx, single, graph.Labeling{})
	if err != nil {
		return err
	}
	g := src.Loader()(0)
	reached := make([]bool, g.N)
	for round, frontier := 0, o.Roots; round <= o.Round; round++ {
		var next []int32
		for _, v := range frontier {
			if !reached[v] {
				reached[v], o.Vertices, next = true, append(o.Vertices, v), append(next, g.Neighbors(int(v))...)
			}
		}
		frontier = next
	}
	slices.Sort(o.Vertices)
	return nil
}
