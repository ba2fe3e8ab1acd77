// Package refine implements colour refinement: the Weisfeiler–Leman algorithm
// on vertices, on k-tuples and on k-sets. Section and equation numbers are
// those of Morris, "Learning with Graphs: Kernel and Neural Approaches" (2019).
//
// In every variant the next colour is color.Mix of a linear form: the present
// colour and the neighbours' colours, each times an odd factor that stands for
// its role (the position that changed, and the label of the edge that led there).
// The multisets of the definitions thus need neither sorting nor a dictionary.
package refine

import (
	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// The roles of the terms. Positions count from the last, so that a vertex is a 1-tuple.
const (
	ownRole = iota << 32
	labelRole
	pairRole
	localRole
	globalRole
)

var ownFactor = color.Factor(ownRole)

func labelFactor(position int) uint64 { return color.Factor(labelRole + uint64(position)) }

func globalFactor(position int) uint64 { return color.Factor(globalRole + uint64(position)) }

func localFactor(position int) uint64 {
	if position == 0 {
		return 1
	}
	return color.Factor(localRole + uint64(position))
}

// Vertices runs the 1-dimensional Weisfeiler–Leman algorithm (eq. 2.1):
//
//	C'(v) = (C(v), {{(label of vw, C(w)) : w a neighbour of v}})
//
// A round takes time O(n + m). The zero value is ready for [Vertices.Start].
type Vertices struct {
	Colors []uint64 // per vertex; the next step overwrites it

	g    *graph.Graph
	sums neighborSums
	own  [1]simd.Term
}

// Start gives the vertices of g their colours of round 0.
func (r *Vertices) Start(g *graph.Graph) {
	r.g = g
	r.Colors = run.Resize(&r.Colors, simd.Padded(g.N))[:g.N]
	factor := labelFactor(0)
	for v, label := range g.Labels {
		r.Colors[v] = color.Mix(factor * label)
	}
}

// Step runs one round.
func (r *Vertices) Step() {
	r.own[0] = simd.Term{Row: r.Colors[:simd.Padded(r.g.N)], Factor: ownFactor}
	simd.Combine(r.Colors, r.sums.of(r.g, r.Colors), r.own[:], r.g.N)
}

// neighborSums is the scratch memory of its one method.
type neighborSums struct{ prefix, sums []uint64 }

// of returns Σ label(vw)·colors[w] for each vertex v, padded for simd.Combine.
func (s *neighborSums) of(g *graph.Graph, colors []uint64) []uint64 {
	sums := run.Resize(&s.sums, simd.Padded(g.N))
	simd.RangeSums(sums[:g.N], run.Resize(&s.prefix, len(g.Head)+1), colors, g.ArcLabels, g.Start, g.Head)
	return sums
}
