package pairwise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/color"
	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/run"
)

func init() { Register("RandomWalk", NewRandomWalk) }

// NewRandomWalk returns the kernel with its default parameters.
func NewRandomWalk() *RandomWalk { return &RandomWalk{RandomWalk: *feature.NewRandomWalk()} }

// RandomWalk is [feature.RandomWalk] or, with Decay, the sum over walks of every
// length l with the weight Decay^l (§3.1.4). That refuses directed graphs, and
// graphs on which the series diverges.
type RandomWalk struct {
	feature.RandomWalk
	Decay *float64 `json:"decay"`
}

// Check implements [Method].
func (m *RandomWalk) Check() error {
	if m.Decay == nil {
		return m.RandomWalk.Check()
	}
	return cmp.Or(m.RandomWalk.Check(), check.Positive("decay", *m.Decay))
}

// The geometric random walk kernel is 1ᵀ(I − λA)⁻¹1, where A is the adjacency
// matrix of the product graph: pairs of equally labelled vertices, joined where
// both graphs have equally labelled arcs. The series converges exactly when
// I − λA is positive definite, and then conjugate gradients solve the system.
// If it converges for each graph with itself, it does for every pair.
//
// Between graphs with one kind of vertex and of edge, the walks of each length
// factorise, and the kernel is a product of two short vectors.

// walkSummary is a graph's arcs, grouped so that a product graph is a merge.
type walkSummary struct {
	classes []labelClass // the vertices by label
	kinds   []arcKind    // the arcs by their three labels
	arcs    [][2]int32   // the ends' ranks within their classes
	series  []float64    // λ^(l/2) times the walks of length l, if all labels are alike
}

type labelClass struct {
	label uint64
	size  int
}

type arcKind struct {
	key      uint64
	from, to int // classes
	arcs     [][2]int32
}

func (s *walkSummary) Bytes() int {
	return 16*len(s.classes) + 48*len(s.kinds) + 8*len(s.arcs) + 8*len(s.series)
}

// Finite implements [Method].
func (m *RandomWalk) Finite() feature.Map {
	if m.Decay != nil {
		return nil
	}
	return &m.RandomWalk
}

// Summarize implements [Method].
func (m *RandomWalk) Summarize(ctx context.Context, g *graph.Graph) (Summary, error) {
	if g.Directed && asymmetric(g) {
		return nil, errors.New("the geometric RandomWalk kernel does not take directed graphs; leave decay unset to count walks up to walk_length")
	}
	s := &walkSummary{arcs: make([][2]int32, 0, len(g.Head))}
	class, rank := make([]int, g.N), make([]int32, g.N)
	for _, group := range groupByLabel(g) {
		for i, v := range group {
			class[v], rank[v] = len(s.classes), int32(i)
		}
		s.classes = append(s.classes, labelClass{g.Labels[group[0]], len(group)})
	}
	type arc struct {
		key  uint64
		v, w int32
	}
	var arcs []arc
	for v := range int32(g.N) {
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			arcs = append(arcs, arc{color.Triple(g.Labels[v], g.Labels[g.Head[a]], g.ArcLabel(a)), v, g.Head[a]})
		}
	}
	// Within a kind, neighbours in the list should add to different sums.
	slices.SortFunc(arcs, func(a, b arc) int { return cmp.Or(cmp.Compare(a.key, b.key), int(a.w-b.w), int(a.v-b.v)) })
	first := 0
	for i, a := range arcs {
		s.arcs = append(s.arcs, [2]int32{rank[a.v], rank[a.w]})
		if i+1 == len(arcs) || arcs[i+1].key != a.key {
			s.kinds, first = append(s.kinds, arcKind{a.key, class[a.v], class[a.w], s.arcs[first:]}), i+1
		}
	}
	if len(s.classes) == 1 && len(s.kinds) == 1 {
		s.series = walkSeries(ctx, g, math.Sqrt(*m.Decay))
	}
	return s, nil
}

// asymmetric reports whether some arc's label differs from that of its reverse.
func asymmetric(g *graph.Graph) bool {
	var difference uint64
	for v := range uint64(g.N) {
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			difference += color.Triple(v, uint64(g.Head[a]), g.ArcLabel(a)) - color.Triple(uint64(g.Head[a]), v, g.ArcLabel(a))
		}
	}
	return difference != 0
}

// walkSeries returns step^l times the walks of length l until these vanish, or
// nil if that takes too long.
func walkSeries(ctx context.Context, g *graph.Graph, step float64) []float64 {
	walks, next := slices.Repeat([]float64{1}, g.N), make([]float64, g.N)
	series := []float64{float64(g.N)}
	for len(series) < 4096 && series[len(series)-1] < 1e100 && ctx.Err() == nil {
		for v := range next {
			next[v] = 0
			for _, w := range g.Neighbors(v) {
				next[v] += step * walks[w]
			}
		}
		walks, next = next, walks
		series = append(series, floats.Sum(walks))
		if series[len(series)-1] < 1e-16 {
			return series
		}
	}
	return nil
}

// productGraph holds the scratch memory of [RandomWalk.Comparer].
type productGraph struct {
	decay       float64
	offset      []int // per class of the first graph, where its pairs start
	blocks      []productBlock
	x, r, p, ap []float64
}

// productBlock pairs every arc of one kind in the first graph with every such arc in the second.
type productBlock struct {
	a, b               [][2]int32
	from, to           int
	fromWidth, toWidth int
}

// Comparer implements [Method].
func (m *RandomWalk) Comparer() func(context.Context, Summary, Summary) (float64, error) {
	g := productGraph{decay: *m.Decay}
	return func(ctx context.Context, first, second Summary) (float64, error) {
		a, b := first.(*walkSummary), second.(*walkSummary)
		if a.series != nil && b.series != nil && a.kinds[0].key == b.kinds[0].key {
			n := min(len(a.series), len(b.series))
			return floats.Dot(a.series[:n], b.series[:n]), nil
		}
		size := g.build(a, b)
		if err := run.Reserve(ctx, 32*float64(size), "the product graph", "leave decay unset to count walks up to walk_length"); err != nil {
			return 0, err
		}
		return g.solve(ctx, size)
	}
}

// build returns the number of vertices.
func (g *productGraph) build(a, b *walkSummary) (size int) {
	run.Resize(&g.offset, len(a.classes))
	merge(a.classes, b.classes, func(c *labelClass) uint64 { return c.label }, func(i, j int) {
		g.offset[i] = size
		size += a.classes[i].size * b.classes[j].size
	})
	g.blocks = g.blocks[:0]
	merge(a.kinds, b.kinds, func(k *arcKind) uint64 { return k.key }, func(i, j int) {
		x, y := &a.kinds[i], &b.kinds[j]
		g.blocks = append(g.blocks, productBlock{x.arcs, y.arcs, g.offset[x.from], g.offset[x.to], b.classes[y.from].size, b.classes[y.to].size})
	})
	return size
}

// multiply sets ap = A·p.
func (g *productGraph) multiply(ctx context.Context, ap, p []float64) error {
	clear(ap)
	for _, block := range g.blocks {
		for i, u := range block.a {
			if i%256 == 255 && ctx.Err() != nil {
				break
			}
			addAlong(ap[block.from+int(u[0])*block.fromWidth:], p[block.to+int(u[1])*block.toWidth:], block.b)
		}
	}
	return ctx.Err()
}

// addAlong stays apart so that its few variables stay in registers.
//
//go:noinline
func addAlong(out, in []float64, arcs [][2]int32) {
	for i := range arcs {
		out[arcs[i][0]] += in[arcs[i][1]]
	}
}

// solve returns 1ᵀx for (I − λA)x = 1. The error of that sum is quadratic in the residual.
func (g *productGraph) solve(ctx context.Context, size int) (float64, error) {
	x, r, p, ap := run.Zeros(&g.x, size), run.Zeros(&g.r, size), run.Resize(&g.p, size), run.Resize(&g.ap, size)
	floats.AddConst(1, r)
	copy(p, r)
	diverges := false
	for residual, steps := float64(size), 0; residual > 1e-13*float64(size) && !diverges; steps++ {
		if err := g.multiply(ctx, ap, p); err != nil {
			return 0, err
		}
		floats.AddScaledTo(ap, p, -g.decay, ap)
		curvature := floats.Dot(p, ap)
		diverges = !(curvature > 1e-13*floats.Dot(p, p)) || steps > 100_000
		floats.AddScaled(x, residual/curvature, p)
		floats.AddScaled(r, -residual/curvature, ap)
		before := residual
		residual = floats.Dot(r, r)
		floats.AddScaledTo(p, r, residual/before, p)
	}
	if diverges || size > 0 && floats.Min(x) <= 0 {
		return 0, fmt.Errorf("its series of walks diverges with decay=%v; a decay below 1/d², for the largest degree d, always converges", g.decay)
	}
	return floats.Sum(x), nil
}
