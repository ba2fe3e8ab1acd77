package algorithm

import (
	"context"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Triangles finds triangles in time O(m^1.5), by following arcs only
// towards vertices of higher degree (Chiba and Nishizeki, 1985).
type Triangles struct {
	start, up, arcTo []int32
	reverser         Reverser
}

// Outranks orders the vertices by degree, and then by number.
func Outranks(g *graph.Graph, v, w int32) bool {
	return int64(g.Degree(int(v)))<<32|int64(v) > int64(g.Degree(int(w)))<<32|int64(w)
}

// Each visits every triangle uvw once, with its arcs uv, vw, wu and uw, wv, vu.
func (l *Triangles) Each(ctx context.Context, g *graph.Graph, visit func(cycles [2][3]int32)) error {
	l.start, l.up = append(l.start[:0], 0), l.up[:0]
	for v := range g.N {
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			if Outranks(g, g.Head[a], int32(v)) {
				l.up = append(l.up, a)
			}
		}
		l.start = append(l.start, int32(len(l.up)))
	}
	arcTo := run.Zeros(&l.arcTo, g.N) // one more than the arc from u
	var reverse []int32
	for u := range g.N {
		up := l.up[l.start[u]:l.start[u+1]]
		if u%64 == 0 && ctx.Err() != nil {
			break
		}
		for _, uw := range up {
			arcTo[g.Head[uw]] = uw + 1
		}
		for _, uv := range up {
			if len(up) > 64 && ctx.Err() != nil {
				return ctx.Err()
			}
			for _, vw := range l.up[l.start[g.Head[uv]]:l.start[g.Head[uv]+1]] {
				if uw := arcTo[g.Head[vw]] - 1; uw >= 0 {
					if reverse == nil {
						reverse = l.reverser.Arcs(g)
					}
					visit([2][3]int32{{uv, vw, reverse[uw]}, {uw, reverse[vw], reverse[uv]}})
				}
			}
		}
		for _, uw := range up {
			arcTo[g.Head[uw]] = 0
		}
	}
	return ctx.Err()
}

// PerVertex adds to counts the number of triangles at each vertex.
func (l *Triangles) PerVertex(ctx context.Context, g *graph.Graph, counts []float64) error {
	return l.Each(ctx, g, func(cycles [2][3]int32) {
		for _, a := range cycles[0] {
			counts[g.Head[a]]++
		}
	})
}

// Reverser is the scratch memory of its one method.
type Reverser struct{ reverse, fill, into []int32 }

// Arcs returns the reverse of each arc. The next call overwrites it.
func (l *Reverser) Arcs(g *graph.Graph) []int32 {
	reverse, into := run.Resize(&l.reverse, len(g.Head)), run.Resize(&l.into, len(g.Head))
	l.fill = append(l.fill[:0], g.Start...)
	fill := l.fill
	for v := range g.N { // list each vertex's incoming arcs, with their tails in reverse for now
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			into[fill[g.Head[a]]], reverse[a] = a, int32(v)
			fill[g.Head[a]]++
		}
	}
	for v := range g.N {
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			fill[g.Head[a]] = a
		}
		for _, a := range into[g.Start[v]:g.Start[v+1]] {
			reverse[a] = fill[reverse[a]]
		}
	}
	return reverse
}
