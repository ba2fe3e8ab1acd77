package feature

import (
	"context"
	"math"
	"math/bits"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/refine"
	"lemango/gonative/run"
)

func init() {
	Register("ShortestPath", func() Map { return &ShortestPath{} })
}

// ShortestPath counts the triples (colour of u, colour of v, distance from u to
// v) over ordered pairs of distinct, connected vertices (eq. 3.4), under the
// 1-WL colours of rounds 0 to Rounds. Paths follow arcs. It takes time
// O(n·m + Rounds·n²).
type ShortestPath struct {
	Rounds      int  `json:"n_iter"`
	Weighted    bool `json:"weighted"`    // add up edge weights, to nine digits
	Unreachable bool `json:"unreachable"` // also count pairs at infinite distance
}

// Check implements [Map].
func (m *ShortestPath) Check() error { return checkRounds(m.Rounds) }

// Fit implements [Fitter].
func (m *ShortestPath) Fit(_ context.Context, _ *graph.Source, needs *graph.Needs) error {
	needs.EdgeLabels, needs.Weights = needs.EdgeLabels && m.Rounds > 0, m.Weighted
	return nil
}

// Cost implements [Coster].
func (m *ShortestPath) Cost(g *graph.Graph) (Cost, error) {
	cost := Cost{Work: float64(g.N) * float64(g.N*(m.Rounds+1)+len(g.Head))}
	if m.Weighted {
		return cost, checkLengths(g)
	}
	return cost, nil
}

const (
	// keptDistances is the most vertices for which all distances are kept for
	// further rounds and hash functions. Larger graphs search again.
	keptDistances = 2048
	noPath        = math.MaxUint64
)

var fromFactor, toFactor, lengthFactor = color.Factor(1), color.Factor(2), color.Factor(3)

// pathCounter holds the scratch memory of [ShortestPath.Counter].
type pathCounter struct {
	*ShortestPath
	search    search
	dijkstra  dijkstra
	distances []uint64 // n by n, or a single row
	known     bool
	row       color.Counts
}

// Counter implements [Map].
func (m *ShortestPath) Counter() Counter {
	var r refine.Vertices
	p := pathCounter{ShortestPath: m}
	return func(_ context.Context, g *graph.Graph, t *Tally) error {
		p.known = p.known && t.again
		symmetric := !g.OneWay && (!g.Directed || !m.Weighted)
		return eachRound(&r, g, t, m.Rounds, func(colors []uint64) {
			for u := 0; u < g.N && (u%16 > 0 || t.Err() == nil); u++ {
				switch distances := p.from(g, u); {
				case t.Folding < Linear:
					p.addOrdered(t, colors, u, distances)
				case symmetric:
					p.addSymmetric(t, colors[u], colors[u+1:], distances[u+1:])
				default:
					p.addDirected(t, colors, u, distances)
				}
			}
			p.known = g.N <= keptDistances
		})
	}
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
		p.dijkstra.from(g, u)
		for v, length := range p.dijkstra.length {
			if row[v] = noPath; !math.IsInf(length, 0) {
				row[v] = nineDigits(length)
			}
		}
	default:
		p.search.from(g, u, g.N)
		for v := range row {
			row[v] = uint64(p.search.depth[v]) // -1 becomes noPath
		}
	}
	return row
}

func triple(from, to, distance uint64) uint64 {
	return color.Mix(fromFactor*from + toFactor*to + lengthFactor*distance)
}

func (p *pathCounter) addOrdered(t *Tally, colors []uint64, u int, distances []uint64) {
	for v, d := range distances {
		if v != u && (d != noPath || p.Unreachable) {
			t.Add(triple(colors[u], colors[v], d), 1, int32(u), int32(v))
		}
	}
}

// addSymmetric halves the work where only products matter. The counts x and y
// of (a, b, d) and (b, a, d) are replaced by (x + y)/2 and (x − y)/2, each of
// weight 2, which has the same products. Without directions the second is zero.
func (p *pathCounter) addSymmetric(t *Tally, own uint64, colors, distances []uint64) {
	n, countOf := 0, [2]float64{1, 2}
	keys, counts, weights := run.Resize(&p.row.Keys, len(colors)), run.Resize(&p.row.Values, len(colors)), run.Resize(&p.row.Weights, len(colors))
	for v, c := range colors {
		if d := distances[v]; d != noPath || p.Unreachable {
			_, same := bits.Sub64(c^own, 1, 0) // no branches, as these comparisons are unpredictable
			_, lower := bits.Sub64(c, own, 0)
			swap := (c ^ own) & -lower
			keys[n], counts[n], weights[n] = triple(own^swap, c^swap, d), countOf[same&1], uint16(2-same)
			n++
		}
	}
	t.addWeighted(keys[:n], counts, weights)
}

// addDirected gives both of the features that addSymmetric describes.
func (p *pathCounter) addDirected(t *Tally, colors []uint64, u int, distances []uint64) {
	keys, counts, weights := p.row.Keys[:0], p.row.Values[:0], p.row.Weights[:0]
	for v, d := range distances {
		if v == u || d == noPath && !p.Unreachable {
			continue
		}
		a, b, sign := colors[u], colors[v], 0.5
		if a > b {
			a, b, sign = b, a, -0.5
		}
		if a == b {
			keys, counts, weights = append(keys, triple(a, b, d)), append(counts, 1), append(weights, 1)
		} else {
			keys, counts, weights = append(keys, triple(a, b, d), triple(b, a, d)), append(counts, 0.5, sign), append(weights, 2, 2)
		}
	}
	p.row = color.Counts{Keys: keys, Values: counts, Weights: weights}
	t.addWeighted(keys, counts, weights)
}
