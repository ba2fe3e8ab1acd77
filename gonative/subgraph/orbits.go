package subgraph

// orbits groups the vertices that known automorphisms map to each other. It is a
// union-find whose roots are the least members.
type orbits []int32

// separate puts each vertex in an orbit of its own.
func (o orbits) separate() orbits {
	for v := range o {
		o[v] = int32(v)
	}
	return o
}

func (o orbits) find(v int32) int32 {
	for o[v] != v {
		o[v] = o[o[v]]
		v = o[v]
	}
	return v
}

// merge takes an automorphism, which maps each vertex of from to the one at its place in to.
func (o orbits) merge(from, to []int32) {
	for i, v := range from {
		a, b := o.find(v), o.find(to[i])
		o[max(a, b)] = min(a, b)
	}
}
