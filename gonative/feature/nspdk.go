package feature

import (
	"cmp"
	"context"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
	"lemango/gonative/subgraph"
)

func init() { Register("NSPDK", NewNSPDK) }

// NewNSPDK returns the kernel with its default parameters.
func NewNSPDK() *NSPDK { return &NSPDK{Radius: 3, Distance: 4} }

// NSPDK is the neighbourhood subgraph pairwise distance kernel of Costa and De
// Grave (2010). For each r ≤ Radius and d ≤ Distance, it counts the ordered pairs
// of vertices at distance d by the types of their two r-discs, and scales that
// block of counts to length 1. Minima are taken of the counts before that.
//
// The types are the exact ones of [KDisc], where the paper hashes an invariant.
// Paths follow arcs. Each disc is typed once, so the time is about the sum of the
// discs' sizes, plus Radius times the number of pairs.
type NSPDK struct {
	Radius   int `json:"radius"`
	Distance int `json:"distance"`
}

// Check implements [Map].
func (m *NSPDK) Check() error {
	return cmp.Or(check.Within("radius", m.Radius, 0, 1000), check.Within("distance", m.Distance, 0, graph.MaxSize))
}

// Depth implements [Refiner].
func (m *NSPDK) Depth() *int { return &m.Radius }

const nspdkAdvice = "lower radius and distance, or use WeisfeilerLeman"

// Cost implements [Coster].
func (m *NSPDK) Cost(g *graph.Graph) (Cost, error) {
	typing := algorithm.SumOverDiscs(g, m.Radius, (*algorithm.Twins).Find, func(vertices, arcs float64) float64 { return 50 * (vertices + arcs) })
	pairs := algorithm.SumOverDiscs(g, m.Distance, (*algorithm.Twins).Find, func(vertices, _ float64) float64 { return vertices })
	radii := float64(m.Radius + 1)
	cost := Cost{Work: typing + 10*radii*pairs, Bytes: 24*pairs + 8*radii*float64(g.N), Advice: nspdkAdvice}
	return cost.Limited("NSPDK")
}

// Counter implements [Map].
func (m *NSPDK) Counter() Counter {
	c := discPairs{NSPDK: m, discs: subgraph.NewDiscs()}
	return tally.Trusted(func(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
		if err := c.search(ctx, g, t); err != nil {
			return err
		}
		for r := 0; r <= m.Radius && t.Round(r) == nil; r++ {
			for d := range c.pairs {
				if err := c.countBlock(t, g, r, d); err != nil {
					return err
				}
			}
		}
		return t.Err()
	})
}

// discPairs holds the scratch memory of [NSPDK.Counter].
type discPairs struct {
	*NSPDK
	discs *subgraph.Discs
	disc  algorithm.Search
	twins algorithm.Twins
	types []uint64     // by radius, and then by vertex
	pairs [][][2]int32 // by distance; the first vertex stands for all its twins

	folded color.Counts
}

// findTwins lets one vertex stand for its twins, unless each occurrence is wanted.
func findTwins(twins *algorithm.Twins, g *graph.Graph, t *tally.Sheet) {
	if t.IsTracing() {
		twins.Separate(g)
	} else {
		twins.Find(g)
	}
}

// search types the discs and lists the pairs.
func (c *discPairs) search(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
	findTwins(&c.twins, g, t)
	c.discs.Start()
	run.Resize(&c.types, (c.Radius+1)*g.N)
	for d := range c.pairs {
		c.pairs[d] = c.pairs[d][:0]
	}
	listed := run.NewLedger(ctx, 1, "listing the pairs of vertices", "lower distance")
	for u := 0; u < g.N && t.Err() == nil; u++ {
		if first := int(c.twins.First[u]); first != u {
			for r := range c.Radius + 1 {
				c.types[r*g.N+u] = c.types[r*g.N+first]
			}
			continue
		}
		c.disc.From(g, u, max(c.Radius, c.Distance))
		c.typeDiscs(ctx, g, u)
		for _, v := range c.disc.Order {
			d := int(c.disc.Depth[v])
			if d > c.Distance {
				break
			}
			if d == len(c.pairs) {
				c.pairs = append(c.pairs, nil)
			}
			c.pairs[d] = append(c.pairs[d], [2]int32{int32(u), v})
		}
		if err := cmp.Or(listed.Add(8*len(c.disc.Order)), c.checkPace(g, u+1)); err != nil {
			return err
		}
	}
	return t.Err()
}

// checkPace refuses a graph whose first discs show that it is much harder than their sizes suggest.
func (c *discPairs) checkPace(g *graph.Graph, done int) error {
	const aSecond = 3e8
	if c.discs.Steps() < aSecond {
		return nil
	}
	_, err := Cost{Work: c.discs.Steps() * float64(g.N-done) / float64(done), Advice: nspdkAdvice}.Limited("NSPDK")
	return err
}

// typeDiscs types the discs around the source of the search, which are its first vertices.
func (c *discPairs) typeDiscs(ctx context.Context, g *graph.Graph, u int) {
	order, size, typ := c.disc.Order, 1, g.Labels[u]
	for r := range c.Radius + 1 {
		before := size
		for size < len(order) && int(c.disc.Depth[order[size]]) <= r {
			size++
		}
		if size > before {
			typ = c.discs.Type(ctx, g, order[:size])
		}
		c.types[r*g.N+u] = typ
	}
}

func (c *discPairs) add(t *tally.Sheet, types []uint64, block uint64, pairs [][2]int32) {
	for _, p := range pairs {
		t.Add(color.Triple(types[p[0]], types[p[1]], block), c.twins.Size[p[0]], p[0], p[1])
	}
}

// addFolded halves the features where only products matter; see [pathCounter.addSymmetric].
func (c *discPairs) addFolded(t *tally.Sheet, types []uint64, block uint64, pairs [][2]int32, oneWay bool) {
	c.folded.Reset()
	for _, p := range pairs {
		a, b, count := types[p[0]], types[p[1]], c.twins.Size[p[0]]
		switch {
		case oneWay:
			foldPair(&c.folded, a, b, block, count)
		case a < b: // there are as many pairs the other way round
			c.folded.Append(color.Triple(a, b, block), count, 2)
		case a == b:
			c.folded.Append(color.Triple(a, b, block), count, 1)
		}
	}
	t.AddWeighted(c.folded.Keys, c.folded.Values, c.folded.Weights)
}

// countBlock adds the pairs at one distance under the types of one radius.
func (c *discPairs) countBlock(t *tally.Sheet, g *graph.Graph, r, d int) error {
	types, block := c.types[r*g.N:][:g.N], uint64(r)<<32|uint64(d)
	for pairs := range slices.Chunk(c.pairs[d], 1<<12) {
		if t.Folding() < tally.Linear {
			c.add(t, types, block, pairs)
		} else {
			c.addFolded(t, types, block, pairs, g.OneWay)
		}
		if err := t.Err(); err != nil {
			return err
		}
	}
	return t.EndBlock()
}
