package feature

import (
	"cmp"
	"math/bits"
	"slices"

	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
)

// classPaths counts unweighted shortest paths between classes of vertices of one colour. It searches from
// many vertices at once, in the order of their classes, and so counts a class's paths to a vertex in one step.
type classPaths struct {
	search  algorithm.ManySearch
	order   []int32  // the vertices, by colour
	classOf []int32  // per vertex
	colors  []uint64 // per class, increasing
	ends    []int    // per class, its end in order

	first   int                          // the place in order of the present sources
	fellows [algorithm.MaxSources]uint64 // per source, the sources of its class
	counts  []int32                      // by the last source of a class, and a class; all zero between levels
	used    []classPair                  // where counts is not zero
}

type classPair struct{ source, class int32 }

// sort finds the classes.
func (c *classPaths) sort(colors []uint64) {
	for v := range run.Resize(&c.order, len(colors)) {
		c.order[v] = int32(v)
	}
	slices.SortFunc(c.order, func(v, w int32) int { return cmp.Compare(colors[v], colors[w]) })
	c.colors, c.ends = c.colors[:0], c.ends[:0]
	run.Resize(&c.classOf, len(colors))
	for i, v := range c.order {
		if i == 0 || colors[v] != colors[c.order[i-1]] {
			c.colors, c.ends = append(c.colors, colors[v]), append(c.ends, 0)
		}
		c.classOf[v], c.ends[len(c.ends)-1] = int32(len(c.ends)-1), i+1
	}
	run.Zeros(&c.counts, algorithm.MaxSources*len(c.colors))
}

// start moves to the sources from that place in order on, and returns their number.
func (c *classPaths) start(g *graph.Graph, first int) int {
	sources := c.order[first:min(first+algorithm.MaxSources, g.N)]
	c.first = first
	for from := 0; from < len(sources); {
		to := min(c.ends[c.classOf[sources[from]]]-first, len(sources))
		for i := from; i < to; i++ {
			c.fellows[i] = lowBits(to) &^ lowBits(from)
		}
		from = to
	}
	c.search.Start(g, sources)
	return len(sources)
}

// lowBits has n ≥ 0 ones, or as many as fit.
func lowBits(n int) uint64 { return 1<<uint(n) - 1 }

// add counts paths from some of the present sources to v. With
// upwards it takes only those from classes up to that of v.
func (c *classPaths) add(v int32, sources uint64, upwards bool) {
	class := int(c.classOf[v])
	if upwards {
		sources &= lowBits(max(0, c.ends[class]-c.first))
	}
	for sources != 0 {
		fellows := c.fellows[bits.TrailingZeros64(sources)%algorithm.MaxSources]
		source := bits.Len64(fellows) - 1
		place := source*len(c.colors) + class
		if c.counts[place] == 0 {
			c.used = append(c.used, classPair{int32(source), int32(class)})
		}
		c.counts[place] += int32(bits.OnesCount64(sources & fellows))
		sources &^= fellows
	}
}

// addByClasses counts all the pairs of a graph with [classPaths].
func (p *pathCounter) addByClasses(t *tally.Sheet, g *graph.Graph, colors []uint64) {
	c, upwards := &p.classes, p.fold == symmetricPairs
	c.sort(colors)
	for first := 0; first < g.N && t.Err() == nil; first += algorithm.MaxSources {
		all := lowBits(c.start(g, first))
		for distance := 1; distance <= p.radius(g) && t.Err() == nil && c.search.Step(); distance++ {
			for i, v := range c.search.Level {
				c.add(v, c.search.Sources[i], upwards)
			}
			p.addLevel(t, uint64(distance))
		}
		if p.Unreachable {
			for v, seen := range c.search.Seen[:g.N] {
				c.add(int32(v), all&^seen, upwards)
			}
			p.addLevel(t, noPath)
		}
		p.flush(t)
	}
}

// addLevel takes the pairs that classPaths has counted, which are at this distance.
func (p *pathCounter) addLevel(t *tally.Sheet, distance uint64) {
	c := &p.classes
	for _, pair := range c.used {
		place, from := int(pair.source)*len(c.colors)+int(pair.class), c.order[c.first+int(pair.source)]
		p.addPairs(c.colors[c.classOf[from]], c.colors[pair.class], distance, float64(c.counts[place]))
		c.counts[place] = 0
		if len(p.row.Keys) >= 1024 {
			p.flush(t)
		}
	}
	c.used = c.used[:0]
}
