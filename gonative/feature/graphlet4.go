package feature

import (
	"context"
	"math/bits"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
	"lemango/gonative/subgraph"
)

// quadCounter counts the connected induced subgraphs of four vertices without listing them.
//
// It first counts copies, which are subgraphs that need not be induced: stars, paths,
// triangles with a tail, cycles, cycles with a chord, and cliques. All but the cliques are
// products of the numbers of like arms or wedges. By inclusion and exclusion, a copy then
// adds to the type of each connected subgraph that spans it, with the sign −1 for every
// edge left out. Around a vertex it takes the cube of its kinds of arms, and beyond
// that the time to list triangles and cliques (Chiba and Nishizeki, 1985).
type quadCounter struct {
	typer *subgraph.Typer

	g        *graph.Graph
	arms     armKinds
	reverser algorithm.Reverser
	reverse  []int32

	ctx   context.Context // of the present call, as is the sheet
	sheet *tally.Sheet

	seen   color.Table // the copies' labels, in the order in which they came
	typeOf []int       // by number in seen, the number in types
	types  color.Table
	copies []copies // by number in types

	fromU, fromW []int32 // per vertex, one more than the arc to it from the vertices at hand
	wedges       []kind
	linked       []linkedWedge
	last, ends   []int32 // per vertex, one more than the place in linked of the last wedge to it; those that have any
}

type copies struct {
	labels subgraph.Four
	count  float64
}

type linkedWedge struct{ first, second, previous int32 }

// quad is a copy, by its arcs between the places of fourPairs. Arcs of the same labels may stand in.
type quad [6]int32

const noArc = -1

var fourPairs = [6][2]int{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}}

// paysOff moves to g, and reports whether it has enough like arms for this to beat listing.
func (c *quadCounter) paysOff(g *graph.Graph) bool {
	const overhead, stepCost = 500, 8 // in listed subgraphs
	var stars float64
	for v := range g.N {
		stars += subgraph.Binomial(g.Degree(v), 3)
	}
	if stars < overhead {
		return false
	}
	c.g = g
	c.arms.set(g)
	return stars > stepCost*c.kindsOfStars()
}

func (c *quadCounter) kindsOfStars() (sum float64) {
	for v := range c.g.N {
		sum += min(subgraph.Binomial(len(c.arms.of(int32(v)))+2, 3), subgraph.Binomial(c.g.Degree(v), 3))
	}
	return sum
}

// visits estimates the steps of count, with an upper bound for the cliques.
func (c *quadCounter) visits() float64 {
	sum := c.kindsOfStars() + float64(len(c.g.Head))
	for v := range c.g.N {
		above := 0
		for _, w := range c.g.Neighbors(v) {
			if algorithm.Outranks(c.g, w, int32(v)) {
				above++
			}
		}
		sum += subgraph.Binomial(above, 3)
	}
	return sum
}

// count counts in the graph of the last call of paysOff.
func (c *quadCounter) count(ctx context.Context, t *tally.Sheet) error {
	g := c.g
	c.ctx, c.sheet, c.reverse = ctx, t, c.reverser.Arcs(g)
	run.Zeros(&c.fromU, g.N)
	run.Zeros(&c.fromW, g.N)
	run.Zeros(&c.last, g.N)
	for u := int32(0); int(u) < g.N && t.Err() == nil; u++ {
		c.addStars(u)
		c.addCycles(u)
		for uw := g.Start[u]; uw < g.Start[u+1]; uw++ {
			c.fromU[g.Head[uw]] = uw + 1
		}
		for uw := g.Start[u]; uw < g.Start[u+1] && t.Err() == nil; uw++ {
			if algorithm.Outranks(g, u, g.Head[uw]) {
				c.addAroundEdge(u, uw)
			}
		}
		for _, w := range g.Neighbors(int(u)) {
			c.fromU[w] = 0
		}
	}
	c.flush()
	return t.Err()
}

// eachPair visits the kinds of unordered pairs of distinct walks, with their numbers.
func (c *quadCounter) eachPair(kinds []kind, visit func(a, b kind, count float64)) {
	for i, a := range kinds {
		if c.sheet.Err() != nil {
			return
		}
		visit(a, a, a.count*(a.count-1)/2)
		for _, b := range kinds[:i] {
			visit(a, b, a.count*b.count)
		}
	}
}

func (c *quadCounter) addStars(u int32) {
	kinds := c.arms.of(u)
	for i, top := range kinds {
		add := func(a, b kind, count float64) { c.add(quad{top.first, a.first, b.first, noArc, noArc, noArc}, count) }
		add(top, top, top.count*(top.count-1)*(top.count-2)/6)
		for _, b := range kinds[:i] {
			add(top, b, top.count*(top.count-1)/2*b.count)
		}
		c.eachPair(kinds[:i], func(a, b kind, count float64) { add(a, b, top.count*count) })
	}
}

// wedge returns the kind of one walk of two arcs, among those with the same ends.
func (c *quadCounter) wedge(first, second int32) kind {
	return kind{color.Join(arm(c.g, first), c.g.ArcLabel(second)), 1, first, second}
}

// addCycles adds the cycles in which u ranks highest, as pairs of wedges to the opposite vertex.
func (c *quadCounter) addCycles(u int32) {
	g := c.g
	c.linked, c.ends = c.linked[:0], c.ends[:0]
	for uv := g.Start[u]; uv < g.Start[u+1]; uv++ {
		v := g.Head[uv]
		if !algorithm.Outranks(g, u, v) {
			continue
		}
		for vw := g.Start[v]; vw < g.Start[v+1]; vw++ {
			if w := g.Head[vw]; algorithm.Outranks(g, u, w) {
				if c.last[w] == 0 {
					c.ends = append(c.ends, w)
				}
				c.linked = append(c.linked, linkedWedge{uv, vw, c.last[w]})
				c.last[w] = int32(len(c.linked))
			}
		}
	}
	for _, w := range c.ends {
		c.wedges = c.wedges[:0]
		for at := c.last[w]; at > 0; at = c.linked[at-1].previous {
			c.wedges = append(c.wedges, c.wedge(c.linked[at-1].first, c.linked[at-1].second))
		}
		c.last[w] = 0
		c.eachPair(mergeKinds(c.wedges), func(a, b kind, count float64) {
			c.add(quad{a.first, b.first, noArc, noArc, a.second, b.second}, count)
		})
	}
}

// addAroundEdge adds the paths with this middle, the triangles with this side and a tail
// opposite, the cycles with this chord, and the cliques in which its ends rank highest.
func (c *quadCounter) addAroundEdge(u, uw int32) {
	g, w := c.g, c.g.Head[uw]
	for _, a := range c.arms.of(u) {
		for _, b := range c.arms.of(w) {
			c.add(quad{uw, a.first, noArc, noArc, b.first, noArc}, a.without(arm(g, uw)).count*b.without(arm(g, c.reverse[uw])).count)
		}
	}
	c.wedges = c.wedges[:0]
	for wv := g.Start[w]; wv < g.Start[w+1]; wv++ {
		v := g.Head[wv]
		uv := c.fromU[v] - 1
		if uv < 0 {
			continue
		}
		c.add(quad{uw, uv, noArc, noArc, wv, noArc}, -1) // that path's ends are one vertex
		toU, toW := arm(g, c.reverse[uv]), arm(g, c.reverse[wv])
		for _, tail := range c.arms.of(v) {
			c.add(quad{uw, uv, noArc, wv, noArc, tail.first}, tail.without(toU).without(toW).count)
		}
		c.wedges = append(c.wedges, c.wedge(uv, wv))
	}
	c.addCliques(uw)
	c.eachPair(mergeKinds(c.wedges), func(a, b kind, count float64) {
		c.add(quad{uw, a.first, b.first, a.second, b.second, noArc}, count)
	})
}

// addCliques needs the arcs from both ends of uw to each common neighbour, in wedges.
func (c *quadCounter) addCliques(uw int32) {
	g, w := c.g, c.g.Head[uw]
	for _, wedge := range c.wedges {
		v := g.Head[wedge.first]
		if !algorithm.Outranks(g, w, v) || c.sheet.Err() != nil {
			continue
		}
		for vx := g.Start[v]; vx < g.Start[v+1]; vx++ {
			if x := g.Head[vx]; c.fromW[x] > 0 {
				c.add(quad{uw, wedge.first, c.fromU[x] - 1, wedge.second, c.fromW[x] - 1, vx}, 1)
			}
		}
		c.fromW[v] = wedge.second + 1 // only now, so that each pair comes once
	}
	for _, wedge := range c.wedges {
		c.fromW[g.Head[wedge.first]] = 0
	}
}

// quadFactors has the roles of a quad's arcs, of their heads, and of its first vertex.
var quadFactors = func() (factors [13]uint64) {
	for i := range factors {
		factors[i] = color.Factor(uint64(i))
	}
	return factors
}()

// add counts copies. In each, an arc leads to every place but the first, and q[0] comes from that.
func (c *quadCounter) add(q quad, count float64) {
	if count == 0 {
		return
	}
	g := c.g
	key := quadFactors[12] * g.Labels[g.Head[c.reverse[q[0]]]]
	for i, a := range &q {
		if a != noArc {
			key += quadFactors[i]*g.ArcLabel(a) + quadFactors[6+i]*g.Labels[g.Head[a]]
		}
	}
	id := c.seen.ID(color.Mix(key))
	if id == len(c.typeOf) {
		c.typeOf = append(c.typeOf, c.number(q))
	}
	c.copies[c.typeOf[id]].count += count
	if id == 1<<16 {
		c.flush()
	}
}

// number returns the place in copies of a quad's type.
func (c *quadCounter) number(q quad) int {
	var labels subgraph.Four
	for pair, a := range q {
		if a != noArc {
			i, j, back := fourPairs[pair][0], fourPairs[pair][1], c.reverse[a]
			labels[i][j], labels[j][j] = c.g.ArcLabel(a), c.g.Labels[c.g.Head[a]]
			labels[j][i], labels[i][i] = c.g.ArcLabel(back), c.g.Labels[c.g.Head[back]]
		}
	}
	id := c.types.ID(c.typer.TypeOfFour(c.ctx, &labels))
	if id == len(c.copies) {
		c.copies = append(c.copies, copies{labels: labels})
	}
	return id
}

// flush turns the copies so far into induced subgraphs.
func (c *quadCounter) flush() {
	for i := 0; i < len(c.copies) && c.sheet.Err() == nil; i++ {
		whole := &c.copies[i]
		for left := range uint(1 << len(fourPairs)) {
			part, ok := leaveOut(&whole.labels, left)
			if ok {
				sign := float64(1 - 2*(bits.OnesCount(left)%2))
				c.sheet.Correct(c.typer.TypeOfFour(c.ctx, &part), sign*whole.count)
			}
		}
	}
	c.seen.Reset()
	c.types.Reset()
	c.typeOf, c.copies = c.typeOf[:0], c.copies[:0]
}

// leaveOut removes the edges of the pairs whose bits are set, and
// reports whether they were all there and the rest is connected.
func leaveOut(whole *subgraph.Four, pairs uint) (subgraph.Four, bool) {
	part, edges, touched := *whole, 0, 0
	for pair, ends := range fourPairs {
		i, j := ends[0], ends[1]
		switch present, left := whole[i][j] != 0, pairs>>pair&1 == 1; {
		case left && !present:
			return part, false
		case left:
			part[i][j], part[j][i] = 0, 0
		case present:
			edges, touched = edges+1, touched|1<<i|1<<j
		}
	}
	return part, edges >= 3 && touched == 0b1111
}
