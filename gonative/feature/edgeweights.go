package feature

import (
	"context"
	"errors"
	"math"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// edgeWeigher computes the weights by which a [Filtration] orders edges.
type edgeWeigher struct {
	kind       string
	walkLength int

	triangles        triangleLister
	weights, scores  []float64
	walks, next, sum []float64
}

// weigh returns a weight for each given edge of g. Those of self-loops mean nothing.
func (w *edgeWeigher) weigh(ctx context.Context, g *graph.Graph) ([]float64, error) {
	if w.kind == "edge" {
		return g.Weights, nil
	}
	weights, scores := run.Zeros(&w.weights, len(g.From)), run.Zeros(&w.scores, g.N)
	var err error
	switch w.kind {
	case "walks":
		return weights, w.countWalks(ctx, g)
	case "degree":
		for v := range scores {
			scores[v] = float64(g.Degree(v))
		}
	case "core":
		coreNumbers(g, scores)
	case "triangles":
		err = w.triangles.each(ctx, g, func(cycles [2][3]int32) {
			for _, a := range cycles[0] {
				scores[g.Head[a]]++
			}
		})
	}
	for e, u := range g.From {
		weights[e] = max(scores[u], scores[g.To[e]])
	}
	return weights, err
}

// coreNumbers peels off vertices of least degree (Batagelj and Zaveršnik, 2003).
func coreNumbers(g *graph.Graph, core []float64) {
	degree, byDegree := make([]int, g.N), make([][]int32, g.N)
	for v := range degree {
		degree[v] = g.Degree(v)
		byDegree[degree[v]] = append(byDegree[degree[v]], int32(v))
	}
	for k := range byDegree {
		for i := 0; i < len(byDegree[k]); i++ {
			v := byDegree[k][i]
			if degree[v] != k { // it has moved to a lower list
				continue
			}
			core[v] = float64(k)
			for _, w := range g.Neighbors(int(v)) {
				if degree[w] > k {
					degree[w]--
					byDegree[degree[w]] = append(byDegree[degree[w]], w)
				}
			}
		}
	}
}

// countWalks weighs an edge by the walks of 1 to walkLength arcs from its first
// end to its second. Each vertex explores only what its walks reach.
func (w *edgeWeigher) countWalks(ctx context.Context, g *graph.Graph) error {
	walks, next, sum := run.Zeros(&w.walks, g.N), run.Zeros(&w.next, g.N), run.Zeros(&w.sum, g.N)
	leaving := make([][]int32, g.N)
	for e, u := range g.From {
		leaving[u] = append(leaving[u], int32(e))
	}
	var ends, nextEnds []int32
	for u, edges := range leaving {
		if len(edges) == 0 {
			continue
		}
		walks[u], ends = 1, append(ends[:0], int32(u))
		for range w.walkLength {
			if err := ctx.Err(); err != nil {
				return err
			}
			nextEnds = nextEnds[:0]
			for _, v := range ends {
				for a := g.Start[v]; a < g.Start[v+1]; a++ {
					if x := g.Head[a]; g.Follows(a) {
						if next[x] == 0 {
							nextEnds = append(nextEnds, x)
						}
						next[x] += walks[v]
					}
				}
				walks[v] = 0
			}
			walks, next, ends, nextEnds = next, walks, nextEnds, ends
			for _, x := range g.Neighbors(u) {
				sum[x] += walks[x]
			}
		}
		for _, e := range edges {
			if w.weights[e] = sum[g.To[e]]; math.IsInf(w.weights[e], 0) {
				return errors.New("it has more walks than a float64 can count; lower walk_length")
			}
		}
		for _, v := range ends {
			walks[v] = 0
		}
		for _, x := range g.Neighbors(u) {
			sum[x] = 0
		}
	}
	return nil
}
