package graph

import (
	"lemango/gonative/color"
	"lemango/gonative/run"
)

const (
	// NoLabel is the colour of a vertex or an edge without a label.
	NoLabel uint64 = 0x2545f4914f6cdd1d
	// Plain is the label of an arc of a single, undirected, unlabelled edge.
	Plain uint64 = 1
)

// Stored is one graph as its collection holds it, with labels as colours.
// Optional parts that the graph lacks are empty.
type Stored struct {
	N        int
	From, To []int32
	Directed bool

	NodeLabels                     []uint64 // always N of them
	EdgeLabels                     []uint64
	NodeAttributes, EdgeAttributes Attributes
	Weights                        []float64
	Descriptors                    []float64
}

// Keep makes s the graph with the vertices of g and those of its edges that
// keep accepts. It reuses the edge arrays of s, which must be its own.
func (s *Stored) Keep(g Stored, keep func(edge int) bool) {
	*s = Stored{
		N: g.N, Directed: g.Directed, Descriptors: g.Descriptors, NodeLabels: g.NodeLabels, NodeAttributes: g.NodeAttributes,
		From: s.From[:0], To: s.To[:0], EdgeLabels: s.EdgeLabels[:0], Weights: s.Weights[:0],
		EdgeAttributes: Attributes{g.EdgeAttributes.Dim, s.EdgeAttributes.Data[:0]},
	}
	for e, u := range g.From {
		if !keep(e) {
			continue
		}
		s.From, s.To = append(s.From, u), append(s.To, g.To[e])
		s.EdgeAttributes.Data = append(s.EdgeAttributes.Data, g.EdgeAttributes.Row(e)...)
		if len(g.EdgeLabels) > 0 {
			s.EdgeLabels = append(s.EdgeLabels, g.EdgeLabels[e])
		}
		if len(g.Weights) > 0 {
			s.Weights = append(s.Weights, g.Weights[e])
		}
	}
}

// Graph is the structure that algorithms see: a simple graph, stored as one arc
// in each direction. What makes a given graph other than simple is in the labels.
//
//   - A self-loop joins its vertex's label.
//   - Parallel edges become one, labelled by their multiset.
//   - An arc's label says whether the given arcs run along it, against it or
//     both ways. Two opposite arcs with equal labels are an undirected edge.
//
// The label of an arc determines that of its reverse. Neighbours are in no
// particular order. [Graph.Set] reuses the memory, so keep no slice across it.
type Graph struct {
	Stored

	Start     []int32  // vertex v has the arcs Start[v] to Start[v+1]-1
	Head      []int32  // per arc, the neighbour it leads to
	Edge      []int32  // per arc, the lightest given edge that runs along it, or -1
	Labels    []uint64 // per vertex
	ArcLabels []uint64 // per arc, always odd; empty if all are Plain
	OneWay    bool     // whether any Edge is -1

	loops []uint64 // per vertex, the multiset of its self-loops; empty if there are none
	place []int32
	in    []uint64
	along []uint64 // per arc of a directed graph, the result of LabelAlong
	own   []uint64

	byHead []int64 // each hub's arcs as 2³²·head + arc, sorted; empty until Arc needs them

	onward    Onward // empty until Onward is called
	ownOnward Onward // its memory, where it cannot share the graph's
}

// Neighbors returns the distinct neighbours of v, whichever way their arcs run.
func (g *Graph) Neighbors(v int) []int32 { return g.Head[g.Start[v]:g.Start[v+1]] }

// Degree returns the number of distinct neighbours of v.
func (g *Graph) Degree(v int) int { return int(g.Start[v+1] - g.Start[v]) }

// ArcLabel returns the label of arc a.
func (g *Graph) ArcLabel(a int32) uint64 {
	if len(g.ArcLabels) == 0 {
		return Plain
	}
	return g.ArcLabels[a]
}

// LabelAlong returns the label of the given edges that run along arc a, as a walk
// sees it: unlike [Graph.ArcLabel], it does not tell whether others run back.
func (g *Graph) LabelAlong(a int32) uint64 {
	if g.Directed {
		return g.along[a]
	}
	return g.ArcLabel(a)
}

// Follows reports whether a path may use arc a.
func (g *Graph) Follows(a int32) bool { return g.Edge[a] >= 0 }

// Set makes g the structure of given, in time O(n + m).
func (g *Graph) Set(given Stored) {
	g.Stored, g.byHead, g.onward.Start = given, g.byHead[:0], nil
	g.link()
	g.ArcLabels, g.OneWay = g.ArcLabels[:0], false
	if g.Directed || g.hasParallel() {
		g.merge()
	} else if len(g.EdgeLabels) > 0 {
		for a := range run.Resize(&g.ArcLabels, len(g.Edge)) {
			g.ArcLabels[a] = g.edgeColor(g.Edge[a]) | 1
		}
	}
	g.Relabel(given.NodeLabels)
}

// Relabel replaces the given vertex labels, and keeps the slice.
func (g *Graph) Relabel(labels []uint64) {
	g.NodeLabels, g.Labels = labels, labels
	if len(g.loops) == 0 {
		return
	}
	g.Labels = run.Resize(&g.own, g.N)
	for v, loops := range g.loops {
		g.Labels[v] = labels[v]
		if loops != 0 {
			g.Labels[v] = color.Join(labels[v], loops)
		}
	}
}

// edgeColor is unrelated to the colour of an equal vertex label, as refinement
// multiplies the two.
func (g *Graph) edgeColor(e int32) uint64 {
	if len(g.EdgeLabels) == 0 || g.EdgeLabels[e] == NoLabel {
		return Plain
	}
	return color.Mix(^g.EdgeLabels[e])
}

// link sorts the ends of the given edges by vertex. An arc against the
// direction of edge e gets the Edge ^e until merge has seen it.
func (g *Graph) link() {
	start := run.Zeros(&g.Start, g.N+2)
	to := g.To[:len(g.From)]
	g.loops = g.loops[:0]
	for e, u := range g.From {
		if v := to[e]; u != v {
			start[u+2]++
			start[v+2]++
			continue
		}
		if len(g.loops) == 0 {
			run.Zeros(&g.loops, g.N)
		}
		g.loops[u] += color.Mix(g.edgeColor(int32(e)))
	}
	var arcs int32
	for v, degree := range start {
		arcs += degree
		start[v] = arcs
	}
	head, edge := run.Resize(&g.Head, int(arcs)), run.Resize(&g.Edge, int(arcs))
	var against int32
	if g.Directed {
		against = -1
	}
	for e, u := range g.From {
		if v := to[e]; u != v {
			a, b := start[u+1], start[v+1]
			start[u+1], start[v+1] = a+1, b+1
			head[a], edge[a] = v, int32(e)
			head[b], edge[b] = u, int32(e)^against
		}
	}
	g.Start = start[:g.N+1]
}

func (g *Graph) hasParallel() bool {
	seen := run.Zeros(&g.place, g.N)
	for v := range g.N {
		for _, w := range g.Neighbors(v) {
			if seen[w] == int32(v+1) {
				return true
			}
			seen[w] = int32(v + 1)
		}
	}
	return false
}

// merge leaves one arc per neighbour, labelled by the multisets of the given
// edges that run out and in.
func (g *Graph) merge() {
	place := run.Zeros(&g.place, g.N) // one more than the last arc to each vertex
	out, in := run.Zeros(&g.ArcLabels, len(g.Head)), run.Zeros(&g.in, len(g.Head))
	var arcs int32
	for v := range g.N {
		lo, hi := g.Start[v], g.Start[v+1]
		g.Start[v] = arcs
		for b := lo; b < hi; b++ {
			w, e := g.Head[b], g.Edge[b]
			if place[w] <= g.Start[v] {
				g.Head[arcs], g.Edge[arcs] = w, -1
				arcs++
				place[w] = arcs
			}
			a := place[w] - 1
			if e < 0 {
				in[a] += color.Mix(g.edgeColor(^e))
				continue
			}
			out[a] += color.Mix(g.edgeColor(e))
			if old := g.Edge[a]; old < 0 || len(g.Weights) > 0 && g.Weights[e] < g.Weights[old] {
				g.Edge[a] = e
			}
		}
	}
	g.Start[g.N] = arcs
	g.Head, g.Edge, g.ArcLabels = g.Head[:arcs], g.Edge[:arcs], out[:arcs]
	plain, along := true, run.Resize(&g.along, int(arcs))
	for a, e := range g.Edge {
		along[a] = color.Mix(out[a]) | 1
		if e >= 0 && out[a] == color.Mix(g.edgeColor(e)) { // a single edge
			along[a] = g.edgeColor(e) | 1
		}
		if g.Directed && out[a] != in[a] {
			out[a] = color.Join(out[a], in[a]) | 1
		} else {
			out[a] = along[a]
		}
		plain = plain && out[a] == Plain
		g.OneWay = g.OneWay || e < 0
	}
	if plain {
		g.ArcLabels = out[:0]
	}
}

// Fingerprint hashes the structure and labels with the vertex numbers, whatever
// the order and form in which the edges were given. It seeds per-graph draws.
func (g *Graph) Fingerprint() uint64 {
	h := color.Mix(uint64(g.N))
	for v, label := range g.Labels {
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			label += g.ArcLabel(a) * color.Mix(uint64(g.Head[a]))
		}
		h += color.Mix(label + uint64(v))
	}
	return h
}
