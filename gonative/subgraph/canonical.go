// Package subgraph enumerates sets of vertices and names the subgraphs they
// induce by their exact labelled isomorphism type.
package subgraph

import (
	"cmp"
	"context"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/run"
)

// The canonical form is found by individualisation and refinement (McKay and
// Piperno, "Practical graph isomorphism, II", 2014), and only its hash is kept.
//
//  1. Refine the colours until they are stable.
//  2. Drop the arcs that the colours imply: all those between two colour
//     classes that are fully joined by one label, which covers every class of
//     one vertex. Where over half are joined, keep the complement instead.
//  3. Treat each connected component of the rest alone. Stars, cliques, trees
//     and nearly all real discs fall apart entirely in steps 1 to 3.
//  4. If the rest is connected, give each vertex of a smallest class in turn a
//     colour of its own, and take the least result.
//
// Step 4 skips vertices that an automorphism maps to one already tried. A
// greedy descent, which never tries a second vertex, finds those: two descents
// with equal hashes have ordered the graph alike, so matching their orders is an
// automorphism. That keeps highly symmetric graphs polynomial.

// small is a graph in the layout of graph.Graph, with colours to refine.
type small struct {
	start, head []int32
	label       []uint64 // per arc, odd
	colors      []uint64
}

// canonizer owns the memory of a search. Slices are cut from two stacks, which
// a caller rewinds when it no longer needs what was cut.
type canonizer struct {
	ctx     context.Context
	table   color.Table
	ints    stack[int32]
	words   stack[uint64]
	next    []uint64
	joined  []joining
	related []int32
	steps   int // arcs and vertices refined so far
}

// joining describes the arcs from one vertex to one class.
type joining struct {
	arcs  int32
	mixed bool
	label uint64
}

type stack[T any] struct {
	data []T
	top  int
}

// take returns n zeros. Slices cut before a growth keep the old array.
func (s *stack[T]) take(n int) []T {
	if s.top+n > len(s.data) {
		s.data = make([]T, 2*(s.top+n))
	}
	s.top += n
	part := s.data[s.top-n : s.top : s.top]
	clear(part)
	return part
}

// rewind returns a function that frees whatever is cut until it is called.
func (c *canonizer) rewind() func() {
	ints, words := c.ints.top, c.words.top
	return func() { c.ints.top, c.words.top = ints, words }
}

// hash returns a complete invariant of g, whose colours it overwrites, and
// writes the vertices to order so that equal hashes mean equally ordered graphs.
// With greedy, isomorphic graphs may get different hashes.
func (c *canonizer) hash(g small, order []int32, greedy bool) uint64 {
	n := len(g.colors)
	defer c.rewind()()
	class := c.ints.take(n)
	size := c.refine(g, class)
	if len(size) == n || c.ctx.Err() != nil {
		for v := range order {
			order[v] = int32(v)
		}
		slices.SortFunc(order, func(u, v int32) int { return cmp.Compare(g.colors[u], g.colors[v]) })
		return color.Sum(g.colors)
	}
	g = c.reduce(g, class, size)
	members, bounds := c.components(g)
	if len(bounds) == 2 {
		return c.branch(g, class, size, order, greedy)
	}

	parts := len(bounds) - 1
	hashes, byHash, local := c.words.take(parts), c.ints.take(parts), c.ints.take(n)
	for p := range parts {
		byHash[p] = int32(p)
		hashes[p] = c.hashPart(g, members[bounds[p]:bounds[p+1]], local, greedy)
	}
	slices.SortFunc(byHash, func(p, q int32) int { return cmp.Compare(hashes[p], hashes[q]) })
	order = order[:0]
	for _, p := range byHash {
		order = append(order, members[bounds[p]:bounds[p+1]]...)
	}
	return color.Sum(hashes)
}

// hashPart hashes the component of g on vertices, and puts them in its order.
func (c *canonizer) hashPart(g small, vertices, local []int32, greedy bool) uint64 {
	if len(vertices) == 1 {
		return g.colors[vertices[0]]
	}
	defer c.rewind()()
	arcs := 0
	for i, v := range vertices {
		local[v] = int32(i)
		arcs += int(g.start[v+1] - g.start[v])
	}
	part := small{c.ints.take(len(vertices) + 1), c.ints.take(arcs)[:0], c.words.take(arcs)[:0], c.words.take(len(vertices))}
	for i, v := range vertices {
		for a := g.start[v]; a < g.start[v+1]; a++ {
			part.head, part.label = append(part.head, local[g.head[a]]), append(part.label, g.label[a])
		}
		part.start[i+1], part.colors[i] = int32(len(part.head)), g.colors[v]
	}
	order := c.ints.take(len(vertices))
	h := c.hash(part, order, greedy)
	for i, v := range order {
		order[i] = vertices[v]
	}
	copy(vertices, order)
	return h
}

// refine runs until a round splits nothing, numbers the classes into class and
// returns their sizes.
func (c *canonizer) refine(g small, class []int32) []int32 {
	next := run.Resize(&c.next, len(g.colors))
	for before := c.table.Distinct(g.colors); ; before = c.table.Len() {
		for v, own := range g.colors {
			sum := own * color.Factor(0)
			for a := g.start[v]; a < g.start[v+1]; a++ {
				sum += g.label[a] * g.colors[g.head[a]]
			}
			next[v] = color.Mix(sum)
		}
		copy(g.colors, next)
		c.steps += len(g.head) + len(next)
		c.table.Reset()
		c.table.Number(g.colors, class)
		if c.table.Len() <= before || c.ctx.Err() != nil {
			break
		}
	}
	size := c.ints.take(c.table.Len())
	for _, k := range class {
		size[k]++
	}
	return size
}

// reduce is step 2. The colours being stable, both ends of an arc decide alike.
func (c *canonizer) reduce(g small, class, size []int32) small {
	n := len(g.colors)
	first, after := c.ints.take(len(size)), c.ints.take(n) // each class as a linked list, counted from 1
	for v, k := range class {
		after[v], first[k] = first[k], int32(v+1)
	}
	rest := small{c.ints.take(n + 1), c.ints.take(len(g.head))[:0], c.words.take(len(g.head))[:0], g.colors}
	joined, related := run.Zeros(&c.joined, len(size)), run.Zeros(&c.related, n)
	for v := range int32(n) {
		related[v] = v + 1
		for a := g.start[v]; a < g.start[v+1]; a++ {
			j := &joined[class[g.head[a]]]
			*j = joining{j.arcs + 1, j.mixed || j.arcs > 0 && j.label != g.label[a], g.label[a]}
			related[g.head[a]] = v + 1
		}
		for a := g.start[v]; a < g.start[v+1]; a++ {
			k := class[g.head[a]]
			j, possible := &joined[k], size[k]
			if k == class[v] {
				possible--
			}
			switch {
			case j.arcs < 0 || size[k] == 1 || size[class[v]] == 1:
			case j.mixed || 2*j.arcs <= possible:
				rest.head, rest.label = append(rest.head, g.head[a]), append(rest.label, g.label[a])
			default:
				j.arcs = -1
				for w := first[k]; w > 0; w = after[w-1] {
					if related[w-1] != v+1 {
						rest.head, rest.label = append(rest.head, w-1), append(rest.label, g.label[a])
					}
				}
			}
		}
		for _, w := range g.head[g.start[v]:g.start[v+1]] {
			joined[class[w]] = joining{}
		}
		rest.start[v+1] = int32(len(rest.head))
	}
	return rest
}

// components lists the vertices so that component p is members[bounds[p]:bounds[p+1]].
func (c *canonizer) components(g small) (members, bounds []int32) {
	n := len(g.colors)
	members, bounds = c.ints.take(n)[:0], c.ints.take(n + 1)[:1]
	seen := c.ints.take(n)
	for root := range int32(n) {
		if seen[root] != 0 {
			continue
		}
		seen[root] = 1
		members = append(members, root)
		for i := len(members) - 1; i < len(members); i++ {
			for _, w := range g.head[g.start[members[i]]:g.start[members[i]+1]] {
				if seen[w] == 0 {
					seen[w] = 1
					members = append(members, w)
				}
			}
		}
		bounds = append(bounds, int32(len(members)))
	}
	return members, bounds
}

// branch is step 4.
func (c *canonizer) branch(g small, class, size, order []int32, greedy bool) uint64 {
	n, pick := len(g.colors), 0
	for v := range n {
		if cmp.Or(cmp.Compare(size[class[v]], size[class[pick]]), cmp.Compare(g.colors[v], g.colors[pick])) < 0 {
			pick = v
		}
	}
	single := g
	single.colors = c.words.take(n)
	descend := func(v int, order []int32, greedy bool) uint64 {
		copy(single.colors, g.colors)
		single.colors[v] = color.Join(g.colors[v], 1)
		return c.hash(single, order, greedy)
	}
	if greedy {
		return descend(pick, order, true)
	}

	orbit, trial := orbits(c.ints.take(n)).separate(), c.ints.take(n)
	seen := map[uint64][]int32{}
	// known reports whether an earlier descent gave h, and if so merges the orbits.
	known := func(h uint64) bool {
		earlier, ok := seen[h]
		if !ok {
			seen[h] = slices.Clone(trial)
		}
		orbit.merge(earlier, trial)
		return ok
	}
	best := ^uint64(0)
	for v := pick; v < n && c.ctx.Err() == nil; v++ {
		if class[v] != class[pick] || orbit.find(int32(v)) != int32(v) || known(descend(v, trial, true)) {
			continue
		}
		h := descend(v, trial, false)
		known(h)
		if h <= best {
			best = h
			copy(order, trial)
		}
	}
	return best
}
