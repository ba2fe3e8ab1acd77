package subgraph

import "lemango/gonative/run"

// Ranker finds the places, in the order of [All], of sets near a given one.
// Sets are in increasing order.
type Ranker struct {
	k      int
	choose []int // C(v, i+1) at v·k+i; entries that no set uses may overflow
}

// Reset prepares for sets of up to k of n vertices.
func (r *Ranker) Reset(n, k int) {
	r.k = k
	run.Zeros(&r.choose, n*k)
	for v := 1; v < n; v++ {
		r.choose[v*k] = v
		for i := 1; i < k; i++ {
			r.choose[v*k+i] = r.choose[(v-1)*k+i] + r.choose[(v-1)*k+i-1]
		}
	}
}

// Without returns the rank of set without its member i, among the sets of that size.
func (r *Ranker) Without(set []int32, i int) (rank int) {
	for j, v := range set[:i] {
		rank += r.choose[int(v)*r.k+j]
	}
	for j, v := range set[i+1:] {
		rank += r.choose[int(v)*r.k+i+j]
	}
	return rank
}

// Swapped returns the rank of set with w in place of its member i, or -1 if w is a member.
func (r *Ranker) Swapped(set []int32, i int, w int32) (rank int) {
	below, above := 0, 0
	for j, v := range set {
		switch {
		case v == w:
			return -1
		case j == i:
		case v < w:
			rank += r.choose[int(v)*r.k+below]
			below++
		default:
			above++
			rank += r.choose[int(v)*r.k+below+above]
		}
	}
	return rank + r.choose[int(w)*r.k+below]
}
