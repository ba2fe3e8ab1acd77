package feature

import (
	"context"
	"maps"
	"testing"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/internal/tally"
)

func TestPathsByClassesEqualThoseByVertices(t *testing.T) {
	two := 2.5
	for _, m := range []*ShortestPath{{}, {Unreachable: true}, {MaxDistance: &two}} {
		p := pathCounter{ShortestPath: m}
		for seed := range 30 {
			g := drawWithHubs(t, seed, 1+7*seed, seed*(4+seed%9))
			for _, folding := range []tally.Folding{tally.Unfolded, tally.Linear} {
				var results []map[uint64][2]float64
				for _, add := range []func(*tally.Sheet, *graph.Graph, []uint64){p.addByClasses, p.addByVertices} {
					all := map[uint64][2]float64{}
					sheet := tally.Counting(folding, func(c *color.Counts) error {
						for i, key := range c.Keys {
							all[key] = [2]float64{c.Values[i], float64(c.Weight(i))}
						}
						return nil
					})
					graphtest.Check(t, sheet.Count(t.Context(), tally.Trusted(func(_ context.Context, g *graph.Graph, s *tally.Sheet) error {
						p.known, p.fold = false, m.folding(s, g)
						add(s, g, g.Labels)
						return nil
					}), g))
					results = append(results, all)
				}
				if !maps.Equal(results[0], results[1]) {
					t.Fatalf("%+v differs for seed %d and folding %d", m, seed, folding)
				}
			}
		}
	}
}
