package feature

import (
	"context"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// triangleLister finds triangles in time O(m^1.5), by following arcs only
// towards vertices of higher degree (Chiba and Nishizeki, 1985).
type triangleLister struct{ start, up, reverse, arcTo, fill, into []int32 }

// each visits every triangle uvw once, with its arcs uv, vw, wu and uw, wv, vu.
func (l *triangleLister) each(ctx context.Context, g *graph.Graph, visit func(cycles [2][3]int32)) error {
	l.start, l.up = append(l.start[:0], 0), l.up[:0]
	for v := range g.N {
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			if w := int(g.Head[a]); g.Degree(w)<<32|w > g.Degree(v)<<32|v {
				l.up = append(l.up, a)
			}
		}
		l.start = append(l.start, int32(len(l.up)))
	}
	arcTo := run.Zeros(&l.arcTo, g.N) // one more than the arc from u
	l.reverse = l.reverse[:0]
	for u := 0; u < g.N && (u%64 > 0 || ctx.Err() == nil); u++ {
		up := l.up[l.start[u]:l.start[u+1]]
		for _, uw := range up {
			arcTo[g.Head[uw]] = uw + 1
		}
		for _, uv := range up {
			for _, vw := range l.up[l.start[g.Head[uv]]:l.start[g.Head[uv]+1]] {
				if uw := arcTo[g.Head[vw]] - 1; uw >= 0 {
					if len(l.reverse) == 0 {
						l.pairArcs(g)
					}
					visit([2][3]int32{{uv, vw, l.reverse[uw]}, {uw, l.reverse[vw], l.reverse[uv]}})
				}
			}
		}
		for _, uw := range up {
			arcTo[g.Head[uw]] = 0
		}
	}
	return ctx.Err()
}

// pairArcs finds the reverse of each arc.
func (l *triangleLister) pairArcs(g *graph.Graph) {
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
}
