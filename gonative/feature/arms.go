package feature

import (
	"cmp"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/graph"
)

// arm is an arc with the label of the vertex it leads to.
func arm(g *graph.Graph, a int32) uint64 { return color.Mix(g.ArcLabel(a) * g.Labels[g.Head[a]]) }

// kind stands for so many walks of one or two arcs from a vertex, whose labels are the same.
type kind struct {
	key           uint64
	count         float64
	first, second int32 // the arcs of one of them
}

// mergeKinds sorts kinds by their keys and adds up the equal ones, in place.
func mergeKinds(kinds []kind) []kind {
	slices.SortFunc(kinds, func(a, b kind) int { return cmp.Compare(a.key, b.key) })
	merged := kinds[:min(1, len(kinds))]
	for _, k := range kinds[len(merged):] {
		if last := &merged[len(merged)-1]; last.key == k.key {
			last.count += k.count
		} else {
			merged = append(merged, k)
		}
	}
	return merged
}

// without returns the count that is left once a walk with this key is taken.
func (k kind) without(key uint64) kind {
	if k.key == key {
		k.count--
	}
	return k
}

// armKinds groups the arms of each vertex.
type armKinds struct {
	start []int
	kinds []kind
}

func (k *armKinds) set(g *graph.Graph) {
	k.start, k.kinds = append(k.start[:0], 0), k.kinds[:0]
	for v := range g.N {
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			k.kinds = append(k.kinds, kind{key: arm(g, a), count: 1, first: a})
		}
		k.kinds = k.kinds[:k.start[v]+len(mergeKinds(k.kinds[k.start[v]:]))]
		k.start = append(k.start, len(k.kinds))
	}
}

// of returns the kinds of the arms of v, in the order of their keys.
func (k *armKinds) of(v int32) []kind { return k.kinds[k.start[v]:k.start[v+1]] }
