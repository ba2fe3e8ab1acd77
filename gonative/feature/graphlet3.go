package feature

import (
	"cmp"
	"context"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
)

// corner is the type of a path: the middle label with the multiset of its two arms.
func corner(label, arm1, arm2 uint64) uint64 { return color.Join(label, arm1+arm2) }

// triangleType is the multiset of the two ways round, each from its three starts.
func triangleType(g *graph.Graph, cycles [2][3]int32) uint64 {
	var sum uint64
	for _, arcs := range cycles {
		a, b, c := arm(g, arcs[0]), arm(g, arcs[1]), arm(g, arcs[2])
		sum += color.Triple(a, b, c) + color.Triple(b, c, a) + color.Triple(c, a, b)
	}
	return color.Mix(sum)
}

// tripleType returns the colour that tripleCounter gives to a connected set.
func tripleType(g *graph.Graph, set []int32) uint64 {
	var arc [3][3]int32
	for i, v := range set {
		for j, w := range set {
			arc[i][j] = g.Arc(v, w)
		}
	}
	for i, v := range set {
		if j, k := (i+1)%3, (i+2)%3; arc[j][k] < 0 {
			return corner(g.Labels[v], arm(g, arc[i][j]), arm(g, arc[i][k]))
		}
	}
	return triangleType(g, [2][3]int32{{arc[0][1], arc[1][2], arc[2][0]}, {arc[0][2], arc[2][1], arc[1][0]}})
}

// tripleCounter counts all corners by the kinds of their arms, and then takes
// away those that lie in triangles.
type tripleCounter struct {
	triangles algorithm.Triangles
	arms      []uint64
	kinds     []kind
}

func (c *tripleCounter) count(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
	arms := run.Resize(&c.arms, len(g.Head))
	for a := range arms {
		arms[a] = arm(g, int32(a))
	}
	for v, label := range g.Labels {
		c.kinds = c.kinds[:0]
		for _, a := range arms[g.Start[v]:g.Start[v+1]] {
			c.kinds = append(c.kinds, kind{key: a, count: 1})
		}
		if len(c.kinds) > 4 {
			c.kinds = mergeKinds(c.kinds)
		}
		for i, a := range c.kinds {
			if i%256 == 255 && t.Err() != nil {
				return t.Err()
			}
			if a.count > 1 {
				t.Add(corner(label, a.key, a.key), a.count*(a.count-1)/2)
			}
			for _, b := range c.kinds[:i] {
				t.Add(corner(label, a.key, b.key), a.count*b.count)
			}
		}
	}
	return c.triangles.Each(ctx, g, func(cycles [2][3]int32) {
		t.Add(triangleType(g, cycles), 1)
		for i, out := range cycles[0] {
			back := cycles[1][(3-i)%3]
			t.Correct(corner(g.Labels[g.Head[cycles[0][(i+2)%3]]], arms[out], arms[back]), -1)
		}
	})
}

// tracePooled traces the paths by their arcs: for each arc from a path's middle, and each
// kind of other arm, all such paths at once. The triangles come one by one.
func (c *tripleCounter) tracePooled(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
	var arms armKinds
	arms.set(g)
	// closed has a row for each arc, with its triangles by the kind of their other arm.
	row, place := make([]int, len(g.Head)+1), make([]int, len(g.Head))
	for v := range int32(g.N) {
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			row[a+1] = row[a] + len(arms.of(v))
			place[a], _ = slices.BinarySearchFunc(arms.of(v), arm(g, a), func(k kind, key uint64) int { return cmp.Compare(k.key, key) })
		}
	}
	if err := run.Reserve(ctx, 4*float64(row[len(g.Head)]), "tracing its paths", "use fewer distinct labels"); err != nil {
		return err
	}
	closed := make([]int32, row[len(g.Head)])
	err := c.triangles.Each(ctx, g, func(cycles [2][3]int32) {
		t.Add(triangleType(g, cycles), 1, g.Head[cycles[0][0]], g.Head[cycles[0][1]], g.Head[cycles[0][2]])
		for i, out := range cycles[0] {
			back := cycles[1][(3-i)%3]
			closed[row[out]+place[back]]++
			closed[row[back]+place[out]]++
		}
	})
	for v := range int32(g.N) {
		for a := g.Start[v]; a < g.Start[v+1] && t.Err() == nil; a++ {
			own, w := arm(g, a), g.Head[a]
			for i, other := range arms.of(v) {
				// A path comes up at both of its arcs, and each time gives w a third and v a sixth.
				if paths := other.without(own).count - float64(closed[row[a]+i]); paths > 0 {
					t.Add(corner(g.Labels[v], own, other.key), paths/2, v, w, w)
				}
			}
		}
	}
	return cmp.Or(err, t.Err())
}
