package algorithm

import (
	"context"
	"errors"
	"math"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// EdgeWeigher computes the weights by which a filtration orders edges.
type EdgeWeigher struct {
	Kind       string // "degree", "core", "triangles", "walks" or "edge"
	WalkLength int

	triangles        Triangles
	reverser         Reverser
	weights, scores  []float64
	walks, next, sum []float64
}

// Weigh returns a weight for each given edge of g. Those of self-loops mean nothing.
func (w *EdgeWeigher) Weigh(ctx context.Context, g *graph.Graph) ([]float64, error) {
	if w.Kind == "edge" {
		return g.Weights, nil
	}
	weights, scores := run.Zeros(&w.weights, len(g.From)), run.Zeros(&w.scores, g.N)
	var err error
	switch w.Kind {
	case "walks":
		return weights, w.countWalks(ctx, g)
	case "degree":
		for v := range scores {
			scores[v] = float64(g.Degree(v))
		}
	case "core":
		CoreNumbers(g, scores)
	case "triangles":
		err = w.triangles.PerVertex(ctx, g, scores)
	}
	for e, u := range g.From {
		weights[e] = max(scores[u], scores[g.To[e]])
	}
	return weights, err
}

// countWalks weighs an edge by the walks of 1 to WalkLength arcs from its first end to its
// second. They are explored from the first end, or backwards if the second is a hub, which
// then explores once for all its edges.
func (w *EdgeWeigher) countWalks(ctx context.Context, g *graph.Graph) error {
	const hubRatio = 8
	leaving, entering := make([][]int32, g.N), make([][]int32, g.N)
	for e, u := range g.From {
		if v := g.To[e]; g.Degree(int(v)) > hubRatio*g.Degree(int(u)) {
			entering[v] = append(entering[v], int32(e))
		} else {
			leaving[u] = append(leaving[u], int32(e))
		}
	}
	against := g.Edge
	if g.OneWay {
		against = make([]int32, len(g.Edge))
		for a, back := range w.reverser.Arcs(g) {
			against[a] = g.Edge[back]
		}
	}
	if err := w.explore(ctx, g, leaving, g.To, g.Edge); err != nil {
		return err
	}
	return w.explore(ctx, g, entering, g.From, against)
}

// explore weighs the edges that are listed at each vertex, by the walks from there
// to their other ends. Walks take the arcs whose entry in open is not negative.
func (w *EdgeWeigher) explore(ctx context.Context, g *graph.Graph, edgesAt [][]int32, otherEnd, open []int32) error {
	walks, next, sum := run.Zeros(&w.walks, g.N), run.Zeros(&w.next, g.N), run.Zeros(&w.sum, g.N)
	var ends, nextEnds []int32
	for u, edges := range edgesAt {
		if len(edges) == 0 {
			continue
		}
		walks[u], ends = 1, append(ends[:0], int32(u))
		for range w.WalkLength {
			if err := ctx.Err(); err != nil {
				return err
			}
			nextEnds = nextEnds[:0]
			for _, v := range ends {
				for a := g.Start[v]; a < g.Start[v+1]; a++ {
					if x := g.Head[a]; open[a] >= 0 {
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
			w.weights[e] = sum[otherEnd[e]]
			if math.IsInf(w.weights[e], 0) {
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
