package subgraph

import (
	"iter"

	"lemango/gonative/graph"
)

// Binomial returns n choose k.
func Binomial(n, k int) float64 {
	if k > n {
		return 0
	}
	b := 1.0
	for i := range min(k, n-k) {
		b = b * float64(n-i) / float64(i+1)
	}
	return b
}

// All yields the k-subsets of n vertices, each in increasing order, in
// colexicographic order: s has the rank Σ Binomial(s[i], i+1). The slice is reused.
func All(n, k int) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		if k > n {
			return
		}
		set := make([]int32, k+1)
		for i := range k {
			set[i] = int32(i)
		}
		set[k] = int32(n)
		for yield(set[:k]) {
			i := 0
			for ; i < k && set[i]+1 == set[i+1]; i++ {
				set[i] = int32(i)
			}
			if i == k {
				return
			}
			set[i]++
		}
	}
}

// Connected yields each set of k ≥ 1 vertices that induces a connected subgraph
// of g once, least vertex first and the others in no particular order. The
// slice is reused. This is ESU (Wernicke, "Efficient detection of network
// motifs", 2006): a set grows only by vertices above its first that are
// neighbours of its newest member and of no earlier one, or were so before.
func Connected(g *graph.Graph, k int) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		if k > g.N {
			return
		}
		set, reached := make([]int32, k), make([]bool, g.N)
		var frontier []int32
		// grow puts frontier[from], and later those after it, at set[size].
		var grow func(size, from int) bool
		grow = func(size, from int) bool {
			for end := len(frontier); from < end; from++ {
				set[size] = frontier[from]
				if size+1 == k {
					if !yield(set) {
						return false
					}
					continue
				}
				for _, w := range g.Neighbors(int(set[size])) {
					if w > set[0] && !reached[w] {
						reached[w] = true
						frontier = append(frontier, w)
					}
				}
				if !grow(size+1, from+1) {
					return false
				}
				for _, w := range frontier[end:] {
					reached[w] = false
				}
				frontier = frontier[:end]
			}
			return true
		}
		for v := range int32(g.N) {
			frontier = append(frontier[:0], v)
			if !grow(0, 0) {
				return
			}
		}
	}
}

// AtLeastConnected returns a lower bound on the number of sets that [Connected]
// yields, from the stars around the vertices. It is tight around hubs.
func AtLeastConnected(g *graph.Graph, k int) float64 {
	var most, all float64
	for v := range g.N {
		stars := Binomial(g.Degree(v), k-1)
		most, all = max(most, stars), all+stars
	}
	return max(most, all/float64(k))
}
