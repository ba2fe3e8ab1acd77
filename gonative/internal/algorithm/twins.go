package algorithm

import (
	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Twins groups vertices that have the same label and the same neighbours, such as
// the leaves around a hub or the members of a clique. Swapping two of them changes
// nothing, so whatever is found from one of them holds for all.
type Twins struct {
	First []int32   // per vertex, the least of its group
	Size  []float64 // per vertex, the size of the group that it is the first of, or 0

	table  color.Table
	owners []int32 // by number in the table
}

// fewNeighbors is the degree up to which a vertex has too few twins among its neighbours to be worth a search.
const fewNeighbors = 4

// Separate puts each vertex of g in a group of its own.
func (t *Twins) Separate(g *graph.Graph) {
	run.Resize(&t.Size, g.N)
	for v := range run.Resize(&t.First, g.N) {
		t.First[v], t.Size[v] = int32(v), 1
	}
}

// Find groups the vertices of g in time O(n + m). It may leave twins apart.
func (t *Twins) Find(g *graph.Graph) {
	t.Separate(g)
	hasHub := false
	for v := 0; v < g.N && !hasHub; v++ {
		hasHub = g.Degree(v) > fewNeighbors
	}
	if !hasHub {
		return
	}
	t.table.Reset()
	t.owners = t.owners[:0]
	for v, label := range g.Labels {
		var neighbors uint64
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			neighbors += g.ArcLabel(a) * color.Mix(uint64(g.Head[a]))
		}
		first := t.owner(color.Join(label, neighbors), v)
		if int(first) == v && len(g.ArcLabels) == 0 { // adjacent twins agree once each is its own neighbour
			first = t.owner(color.Join(label, neighbors+color.Mix(uint64(v))), v)
		}
		t.First[v] = first
		t.Size[v]--
		t.Size[first]++
	}
}

// owner returns the first vertex that came with this key.
func (t *Twins) owner(key uint64, v int) int32 {
	id := t.table.ID(key)
	if id == len(t.owners) {
		t.owners = append(t.owners, int32(v))
	}
	return t.owners[id]
}
