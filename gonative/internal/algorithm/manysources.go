package algorithm

import (
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// MaxSources is the number of sources that a [ManySearch] takes at once: the bits of a word.
const MaxSources = 64

// ManySearch searches breadth first from several vertices at once, each of which is one bit,
// following arcs (Then et al., "The more the merrier", 2014). A vertex is visited once for
// each distance at which some source finds it, which in a graph of small diameter is seldom.
type ManySearch struct {
	Level   []int32  // the vertices that some sources first reach in the last step
	Sources []uint64 // for each of Level, which those are
	Seen    []uint64 // per vertex, the sources that have reached it

	g       *graph.Graph
	next    []uint64 // per vertex; all zero between steps
	reached []int32  // where Seen is not zero
	spare   []int32
}

// Start puts the search at distance 0 from some distinct vertices.
func (s *ManySearch) Start(g *graph.Graph, sources []int32) {
	for _, v := range s.reached {
		s.Seen[v] = 0
	}
	if len(s.Seen) < g.N {
		run.Zeros(&s.Seen, g.N)
		run.Zeros(&s.next, g.N)
	}
	s.g, s.reached = g, append(s.reached[:0], sources...)
	s.Level, s.Sources = append(s.Level[:0], sources...), s.Sources[:0]
	for i, v := range sources {
		s.Seen[v] = 1 << i
		s.Sources = append(s.Sources, 1<<i)
	}
}

// Step goes one arc further, and reports whether that reaches anything.
func (s *ManySearch) Step() bool {
	g, seen, next := s.g, s.Seen, s.next
	level, size := run.Resize(&s.spare, g.N+1), 0
	for i, v := range s.Level {
		sources := s.Sources[i]
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			if g.OneWay && !g.Follows(a) {
				continue
			}
			// Whether w joins the level cannot be predicted, so that takes no branch.
			w := g.Head[a]
			before := next[w]
			after := before | sources&^seen[w]
			next[w], level[size] = after, w
			size += nonzero(after) - nonzero(before)
		}
	}
	s.Level, s.spare = level[:size], s.Level
	found := run.Resize(&s.Sources, size)
	for i, w := range s.Level {
		if seen[w] == 0 {
			s.reached = append(s.reached, w)
		}
		found[i] = next[w]
		seen[w] |= next[w]
		next[w] = 0
	}
	return size > 0
}

func nonzero(x uint64) int { return int((x | -x) >> 63) }
