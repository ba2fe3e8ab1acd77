package feature

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
	"lemango/gonative/subgraph"
)

func init() { Register("Graphlet", NewGraphlet) }

// NewGraphlet returns the kernel with its default parameters.
func NewGraphlet() *Graphlet { return &Graphlet{Size: 3} }

// Graphlet counts the connected induced subgraphs of Size vertices by labelled
// isomorphism type (§3.1.3). Sizes 4 and 5 visit each subgraph. Size 3 visits
// only the triangles, so hubs cost little.
type Graphlet struct {
	Size int `json:"size"`
}

// maxGraphlets bounds the subgraphs visited in one graph: a few minutes' work.
const maxGraphlets = 2e9

// Check implements [Map].
func (m *Graphlet) Check() error { return check.Within("size", m.Size, 3, 5) }

// Cost implements [Coster].
func (m *Graphlet) Cost(g *graph.Graph) (Cost, error) {
	if m.Size == 3 {
		return Cost{Work: float64(8 * len(g.Head))}, nil
	}
	sets := subgraph.AtLeastConnected(g, m.Size)
	if sets > maxGraphlets {
		return Cost{}, fmt.Errorf("%w: it has at least %.3g connected subgraphs of %d vertices, and the limit is %.3g; use size=3 or SampledWL",
			run.ErrTooLarge, sets, m.Size, maxGraphlets)
	}
	return Cost{Work: 50 * sets}, nil
}

// Counter implements [Map].
func (m *Graphlet) Counter() Counter {
	var triples tripleCounter
	typer := subgraph.NewTyper()
	return tally.Trusted(func(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
		if m.Size == 3 && !t.IsTracing() {
			return triples.count(ctx, g, t)
		}
		for set := range subgraph.Connected(g, m.Size) {
			if t.Err() != nil {
				break
			}
			if m.Size == 3 {
				t.Add(tripleType(g, set), 1, set...)
			} else {
				t.Add(typer.Type(ctx, g, set), 1, set...)
			}
		}
		return t.Err()
	})
}

// arm is an arc with the label of the vertex it leads to.
func arm(g *graph.Graph, a int32) uint64 { return color.Mix(g.ArcLabel(a) * g.Labels[g.Head[a]]) }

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
			arc[i][j] = int32(slices.Index(g.Neighbors(int(v)), w))
			if arc[i][j] >= 0 {
				arc[i][j] += g.Start[v]
			}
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
	kinds     []armKind
}

type armKind struct {
	arm   uint64
	count float64
}

func (c *tripleCounter) count(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
	arms := run.Resize(&c.arms, len(g.Head))
	for a := range arms {
		arms[a] = arm(g, int32(a))
	}
	for v, label := range g.Labels {
		c.kinds = c.kinds[:0]
		for _, a := range arms[g.Start[v]:g.Start[v+1]] {
			c.kinds = append(c.kinds, armKind{a, 1})
		}
		if len(c.kinds) > 4 {
			c.mergeKinds()
		}
		for i, a := range c.kinds {
			if i%256 == 255 && t.Err() != nil {
				return t.Err()
			}
			if a.count > 1 {
				t.Add(corner(label, a.arm, a.arm), a.count*(a.count-1)/2)
			}
			for _, b := range c.kinds[:i] {
				t.Add(corner(label, a.arm, b.arm), a.count*b.count)
			}
		}
	}
	return c.triangles.Each(ctx, g, func(cycles [2][3]int32) {
		t.Add(triangleType(g, cycles), 1)
		for i, out := range cycles[0] {
			back := cycles[1][(3-i)%3]
			t.Remove(corner(g.Labels[g.Head[cycles[0][(i+2)%3]]], arms[out], arms[back]))
		}
	})
}

func (c *tripleCounter) mergeKinds() {
	slices.SortFunc(c.kinds, func(a, b armKind) int { return cmp.Compare(a.arm, b.arm) })
	merged := c.kinds[:1]
	for _, k := range c.kinds[1:] {
		if last := &merged[len(merged)-1]; last.arm == k.arm {
			last.count++
		} else {
			merged = append(merged, k)
		}
	}
	c.kinds = merged
}
