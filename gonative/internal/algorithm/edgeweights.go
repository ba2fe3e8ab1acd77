package algorithm

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	within           []float64 // by length and vertex, the walks from a hub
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

// countWalks weighs an edge by the walks of 1 to WalkLength arcs from its first end to its second.
//
// Exploring from every vertex would pass through a hub once for each of its neighbours. So the
// walks through hubs are counted first, and the hubs are then closed. Counts beyond 2⁵³ depend
// on the order of their terms, and thresholds are saved, so those are always explored.
func (w *EdgeWeigher) countWalks(ctx context.Context, g *graph.Graph) error {
	along, against := g.Edge, g.Edge
	hubs := w.hubs(g)
	if g.OneWay || len(hubs) > 0 {
		against = make([]int32, len(g.Edge))
		for a, back := range w.reverser.Arcs(g) {
			against[a] = g.Edge[back]
		}
	}
	if len(hubs) > 0 {
		err := w.countAround(ctx, g, hubs, slices.Clone(along), slices.Clone(against))
		isRounded := func(walks float64) bool { return !(walks < 1<<53) }
		if err != nil || !slices.ContainsFunc(w.weights, isRounded) {
			return err
		}
		clear(w.weights)
	}
	return w.exploreAll(ctx, g, along, against)
}

// hubs returns the vertices that cost more to explore through than [EdgeWeigher.addThrough] does.
// There are fewer than √m.
func (w *EdgeWeigher) hubs(g *graph.Graph) (hubs []int32) {
	const longestWalk = 16 // longer ones around a hub are too many to count exactly
	if w.WalkLength > longestWalk {
		return nil
	}
	passes := 2 * float64(w.WalkLength) * float64(g.N+len(g.Head))
	for v := range g.N {
		if d := float64(g.Degree(v)); d*d > passes {
			hubs = append(hubs, int32(v))
		}
	}
	return hubs
}

// countAround counts each walk at the first of the hubs that it visits, or else by exploring.
// It closes the hubs' arcs in along and against.
func (w *EdgeWeigher) countAround(ctx context.Context, g *graph.Graph, hubs, along, against []int32) error {
	reverse := w.reverser.Arcs(g)
	for _, hub := range hubs {
		if err := ctx.Err(); err != nil {
			return err
		}
		w.addThrough(g, hub, along, against)
		for a := g.Start[hub]; a < g.Start[hub+1]; a++ {
			along[a], against[a], along[reverse[a]], against[reverse[a]] = -1, -1, -1, -1
		}
	}
	return w.exploreAll(ctx, g, along, against)
}

// addThrough adds to each edge uv the walks that visit hub, in time O(L·(n + m)) for L = WalkLength:
//
//	Σ_i (walks from u that first reach hub after i arcs) · (walks of at most L − i arcs from hub to v)
func (w *EdgeWeigher) addThrough(g *graph.Graph, hub int32, along, against []int32) {
	walks, next := run.Zeros(&w.walks, g.N), run.Zeros(&w.next, g.N)
	step := func(open []int32) {
		clear(next)
		for v, count := range walks {
			for a := g.Start[v]; count > 0 && a < g.Start[v+1]; a++ {
				if open[a] >= 0 {
					next[g.Head[a]] += count
				}
			}
		}
		walks, next = next, walks
	}
	run.Zeros(&w.within, (w.WalkLength+1)*g.N)
	within := func(length int) []float64 { return w.within[length*g.N:][:g.N] }
	walks[hub], within(0)[hub] = 1, 1
	for length := 1; length <= w.WalkLength; length++ {
		step(along)
		floats.AddTo(within(length), within(length-1), walks)
	}
	clear(walks)
	walks[hub] = 1
	for i := 0; i <= w.WalkLength; i++ {
		rest := within(w.WalkLength - i)
		for e, u := range g.From {
			w.weights[e] += walks[u] * rest[g.To[e]]
		}
		step(against)
		walks[hub] = 0
	}
}

// exploreAll adds each edge's walks. They are explored from its first end, or backwards
// if the second has far more neighbours, which then explores once for all its edges.
func (w *EdgeWeigher) exploreAll(ctx context.Context, g *graph.Graph, along, against []int32) error {
	const degreeRatio = 8
	leaving, entering := make([][]int32, g.N), make([][]int32, g.N)
	for e, u := range g.From {
		if v := g.To[e]; g.Degree(int(v)) > degreeRatio*g.Degree(int(u)) {
			entering[v] = append(entering[v], int32(e))
		} else {
			leaving[u] = append(leaving[u], int32(e))
		}
	}
	if err := w.explore(ctx, g, leaving, g.To, along); err != nil {
		return err
	}
	return w.explore(ctx, g, entering, g.From, against)
}

// explore adds to the edges that are listed at each vertex the walks from there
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
			w.weights[e] += sum[otherEnd[e]]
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
