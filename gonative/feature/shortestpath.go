package feature

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/refine"
	"lemango/gonative/run"
)

func init() { Register("ShortestPath", NewShortestPath) }

// NewShortestPath returns the kernel with its default parameters.
func NewShortestPath() *ShortestPath { return &ShortestPath{} }

// ShortestPath counts the triples (colour of u, colour of v, distance from u to
// v) over ordered pairs of distinct, connected vertices (eq. 3.4), under the
// 1-WL colours of rounds 0 to Rounds. Paths follow arcs. It takes time
// O(n·m + Rounds·n²), and far less on large graphs of few colours and a small diameter.
type ShortestPath struct {
	Rounds      int  `json:"n_iter"`
	Weighted    bool `json:"weighted"`    // add up edge weights, to nine digits
	Unreachable bool `json:"unreachable"` // also count pairs at infinite distance
	// MaxDistance, if given, leaves out the pairs that are farther apart. The time is
	// then that of searching so far from each vertex.
	MaxDistance *float64 `json:"max_distance"`
}

// Check implements [Map].
func (m *ShortestPath) Check() error {
	switch {
	case m.MaxDistance == nil:
	case !(*m.MaxDistance >= 0):
		return fmt.Errorf("max_distance must not be negative, but is %v", *m.MaxDistance)
	case m.Unreachable:
		return errors.New("max_distance leaves out the pairs that unreachable=True would count; choose one of them")
	}
	return check.Rounds(m.Rounds)
}

// Need implements [Needer].
func (m *ShortestPath) Need(needs *graph.Needs) {
	needs.EdgeLabels, needs.Weights = needs.EdgeLabels && m.Rounds > 0, m.Weighted
}

// Cost implements [Coster].
func (m *ShortestPath) Cost(g *graph.Graph) (Cost, error) {
	cost := Cost{Work: float64(g.N) * float64(g.N*(m.Rounds+1)+len(g.Head))}
	if m.MaxDistance != nil {
		cost.Work = float64(g.N+len(g.Head)) * float64(m.Rounds+1) * min(float64(g.N), 1+*m.MaxDistance)
	}
	if m.Weighted {
		return cost, algorithm.CheckLengths(g)
	}
	return cost, nil
}

const (
	// keptDistances is the most vertices for which all distances are kept for
	// further rounds and hash functions. Larger graphs search again.
	keptDistances = 2048
	noPath        = math.MaxUint64
)

// pathCounter holds the scratch memory of [ShortestPath.Counter].
type pathCounter struct {
	*ShortestPath
	search    algorithm.Search
	dijkstra  algorithm.Dijkstra
	distances []uint64 // n by n, or a single row
	known     bool
	row       color.Counts
	fold      pairFolding // for the present graph

	distinct                  color.Table
	classes                   classPaths
	nearColors, nearDistances []uint64
}

// pairFolding is the way in which the counts of (a, b, d) and (b, a, d) are given.
type pairFolding int

const (
	orderedPairs   pairFolding = iota // each under its own colour
	symmetricPairs                    // as one feature of weight 2, since they are equal
	halvedPairs                       // as their half sum and half difference, by foldPair
)

func (m *ShortestPath) folding(t *tally.Sheet, g *graph.Graph) pairFolding {
	symmetric := !g.OneWay && (!g.Directed || !m.Weighted)
	switch {
	case t.AllUndirected() || t.Folding() == tally.Linear && symmetric:
		return symmetricPairs
	case t.Folding() == tally.Linear:
		return halvedPairs
	}
	return orderedPairs
}

// radius returns the most arcs that an unweighted path may have.
func (m *ShortestPath) radius(g *graph.Graph) int {
	if m.MaxDistance == nil {
		return g.N
	}
	return int(min(*m.MaxDistance, float64(g.N)))
}

// Depth implements [Refiner].
func (m *ShortestPath) Depth() *int { return &m.Rounds }

// Counter implements [Map].
func (m *ShortestPath) Counter() Counter {
	var r refine.Vertices
	p := pathCounter{ShortestPath: m}
	return tally.Trusted(func(_ context.Context, g *graph.Graph, t *tally.Sheet) error {
		p.known, p.fold = p.known && t.SameEdges(), m.folding(t, g)
		return eachRound(&r, g, t, m.Rounds, func(colors []uint64) {
			if p.classesPayOff(t, g, colors) {
				p.addByClasses(t, g, colors)
			} else {
				p.addByVertices(t, g, colors)
			}
		})
	})
}

// classesPayOff reports whether [classPaths] applies, and should beat a search from each vertex.
func (p *pathCounter) classesPayOff(t *tally.Sheet, g *graph.Graph, colors []uint64) bool {
	const fairClass, largeClass = 4, 16 // mean numbers of vertices of a colour
	whole, kept := p.MaxDistance == nil, g.N <= keptDistances
	switch {
	case p.Weighted || t.IsTracing():
		return false
	case whole && !kept:
		return true
	case whole && t.SameEdges(): // the distances are kept for the other hash functions
		return false
	case whole && p.Rounds > 0: // and for later rounds, which have more colours
		return !p.known && g.N >= largeClass*p.distinct.Distinct(colors)
	}
	return g.N >= fairClass*p.distinct.Distinct(colors)
}

func (p *pathCounter) addByVertices(t *tally.Sheet, g *graph.Graph, colors []uint64) {
	for u := 0; u < g.N && (u%16 > 0 || t.Err() == nil); u++ {
		switch {
		case p.MaxDistance != nil:
			p.addNear(t, g, colors, u)
		case p.fold == orderedPairs:
			p.addOrdered(t, colors, u, p.from(g, u))
		case p.fold == symmetricPairs:
			p.addSymmetric(t, colors[u], colors[u+1:], p.from(g, u)[u+1:])
		default:
			p.addDirected(t, colors, u, p.from(g, u))
		}
	}
	p.known = g.N <= keptDistances
}

// addPairs counts ordered pairs from colour a to b, until the next flush. Symmetric pairs need a ≤ b.
func (p *pathCounter) addPairs(a, b, distance uint64, count float64) {
	switch {
	case p.fold == halvedPairs:
		foldPair(&p.row, a, b, distance, count)
	case p.fold == symmetricPairs && a != b:
		p.row.Append(color.Triple(a, b, distance), count, 2)
	default:
		p.row.Keys, p.row.Values = append(p.row.Keys, color.Triple(a, b, distance)), append(p.row.Values, count)
		if p.fold == symmetricPairs {
			p.row.Weights = append(p.row.Weights, 1)
		}
	}
}

func (p *pathCounter) flush(t *tally.Sheet) {
	t.AddWeighted(p.row.Keys, p.row.Values, p.row.Weights)
	p.row.Reset()
}

// from returns an identifier of the distance from u to each vertex.
func (p *pathCounter) from(g *graph.Graph, u int) []uint64 {
	var row []uint64
	if g.N <= keptDistances {
		row = run.Resize(&p.distances, g.N*g.N)[u*g.N:][:g.N]
	} else {
		row = run.Resize(&p.distances, g.N)
	}
	switch {
	case p.known:
	case p.Weighted:
		p.dijkstra.From(g, u, math.Inf(1))
		for v, length := range p.dijkstra.Length[:g.N] {
			row[v] = noPath
			if !math.IsInf(length, 0) {
				row[v] = nineDigits(length)
			}
		}
	default:
		p.search.From(g, u, g.N)
		for v := range row {
			row[v] = uint64(p.search.Depth[v]) // -1 becomes noPath
		}
	}
	return row
}

// nineDigits identifies x ≥ 0 to nine significant digits. It rounds to twelve
// first, so that a sum that should end in a 5 goes the same way in any order.
func nineDigits(x float64) uint64 {
	if x < 1e-290 {
		return 0
	}
	exponent := int(math.Floor(math.Log10(x)))
	digits := (uint64(x*math.Pow10(11-exponent)+0.5) + 500) / 1000
	if digits >= 1e9 {
		digits, exponent = digits/10, exponent+1
	}
	return uint64(exponent+400)<<32 | digits
}

// addNear counts the pairs from u to the vertices within MaxDistance, and touches no other.
func (p *pathCounter) addNear(t *tally.Sheet, g *graph.Graph, colors []uint64, u int) {
	p.nearColors, p.nearDistances = p.nearColors[:0], p.nearDistances[:0]
	add := func(v int32, distance uint64) {
		switch {
		case p.fold == orderedPairs:
			t.Add(color.Triple(colors[u], colors[v], distance), 1, int32(u), v)
		case p.fold == halvedPairs:
			foldPair(&p.row, colors[u], colors[v], distance, 1)
		case int(v) > u:
			p.nearColors, p.nearDistances = append(p.nearColors, colors[v]), append(p.nearDistances, distance)
		}
	}
	if p.Weighted {
		p.dijkstra.From(g, u, *p.MaxDistance*(1+1e-8))
		limit := nineDigits(*p.MaxDistance)
		for _, v := range p.dijkstra.Order[1:] {
			if distance := nineDigits(p.dijkstra.Length[v]); distance <= limit {
				add(v, distance)
			}
		}
	} else {
		p.search.From(g, u, p.radius(g))
		for _, v := range p.search.Order[1:] {
			add(v, uint64(p.search.Depth[v]))
		}
	}
	switch p.fold {
	case symmetricPairs:
		p.addSymmetric(t, colors[u], p.nearColors, p.nearDistances)
	case halvedPairs:
		p.flush(t)
	}
}

func (p *pathCounter) addOrdered(t *tally.Sheet, colors []uint64, u int, distances []uint64) {
	for v, d := range distances {
		if v != u && (d != noPath || p.Unreachable) {
			t.Add(color.Triple(colors[u], colors[v], d), 1, int32(u), int32(v))
		}
	}
}

// addSymmetric halves the work where only products matter. The counts x and y
// of (a, b, d) and (b, a, d) are replaced by (x + y)/2 and (x − y)/2, each of
// weight 2, which has the same products. Without directions the second is zero.
func (p *pathCounter) addSymmetric(t *tally.Sheet, own uint64, colors, distances []uint64) {
	n, countOf := 0, [2]float64{1, 2}
	keys, counts, weights := run.Resize(&p.row.Keys, len(colors)), run.Resize(&p.row.Values, len(colors)), run.Resize(&p.row.Weights, len(colors))
	for v, c := range colors {
		if d := distances[v]; d != noPath || p.Unreachable {
			// The key is that of (min(own, c), max(own, c), d), with count 2 and weight 1 if
			// they are the same. There are no branches, as these comparisons are unpredictable.
			_, same := bits.Sub64(c^own, 1, 0)
			_, lower := bits.Sub64(c, own, 0)
			swap := (c ^ own) & -lower
			keys[n], counts[n], weights[n] = color.Triple(own^swap, c^swap, d), countOf[same&1], uint16(2-same)
			n++
		}
	}
	t.AddWeighted(keys[:n], counts, weights)
	p.row.Reset()
}

// addDirected gives both of the features that addSymmetric describes.
func (p *pathCounter) addDirected(t *tally.Sheet, colors []uint64, u int, distances []uint64) {
	for v, d := range distances {
		if v != u && (d != noPath || p.Unreachable) {
			foldPair(&p.row, colors[u], colors[v], d, 1)
		}
	}
	p.flush(t)
}

// foldPair appends a count of (a, b, d) as the half sum and half difference of [pathCounter.addSymmetric].
func foldPair(to *color.Counts, a, b, d uint64, count float64) {
	if a == b {
		to.Append(color.Triple(a, b, d), count, 1)
		return
	}
	difference := count / 2
	if a > b {
		a, b, difference = b, a, -difference
	}
	to.Append(color.Triple(a, b, d), count/2, 2)
	to.Append(color.Triple(b, a, d), difference, 2)
}
