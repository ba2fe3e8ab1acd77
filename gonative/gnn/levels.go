package gnn

import (
	"context"
	"slices"

	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
)

// level is the sets of one order.
type level struct {
	typed
	local   simd.Lists
	below   simd.Lists // the rows of the lower order that feed each set
	members simd.Lists // each set's vertices, if the encoder keeps them
	lengths []float32  // of pairs, in a graph with coordinates

	faces     simd.Lists // for global neighbours: each set's subsets of one vertex less
	faceCount int
	global    []float32 // what each set's sum over global neighbours is multiplied by
}

func (l *level) len() int { return len(l.types) }

func (e *encoder) encodeSets(ctx context.Context, g *graph.Graph, i int, l *level) (err error) {
	b := &e.builders[i]
	b.Config, b.k = &e.Config, e.Orders[i]
	if err := b.list(ctx, g); err != nil {
		return err
	}
	l.typed = e.typed(b.types(ctx))
	if l.local, err = b.local(ctx); err != nil {
		return err
	}
	if b.k == 2 && e.Coordinates > 0 {
		for pair := range slices.Chunk(b.members, 2) {
			l.lengths = append(l.lengths, e.distance(g, pair[0], pair[1]))
		}
	}
	if e.keepMembers {
		if l.members, err = b.vertices(ctx); err != nil {
			return err
		}
	}
	if lower := e.lower(i); lower >= 0 && e.Orders[lower] == 1 {
		l.below, err = b.vertices(ctx)
	} else if lower >= 0 {
		l.below, err = b.subsets(ctx, &e.builders[lower])
	}
	if e.Neighbors != "global" || err != nil {
		return err
	}
	if l.faces, l.faceCount, err = b.faces(ctx); err != nil {
		return err
	}
	sharing := make([]int, l.faceCount)
	for _, face := range l.faces.Index {
		sharing[face]++
	}
	l.global = make([]float32, l.len())
	for s := range l.global {
		count := -len(l.local.Of(s))
		for _, face := range l.faces.Of(s) {
			count += sharing[face] - 1
		}
		l.global[s] = float32(min(count, 1))
		if count > 0 && e.Aggregation == "mean" {
			l.global[s] /= float32(count)
		}
	}
	return nil
}

// lower returns the place in Orders of the order that feeds Orders[i], or -1.
func (c *Config) lower(i int) int {
	switch {
	case c.Hierarchy == "subsets":
		return i - 1
	case c.Hierarchy == "vertices" && i > 0 && c.Orders[0] == 1:
		return 0
	}
	return -1
}
