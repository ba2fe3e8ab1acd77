package refine

import (
	"context"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
	"lemango/gonative/subgraph"
)

// Sets runs the set-based k-WL of §4.4. A k-set starts with its isomorphism
// type. Its neighbours are the sets that swap one vertex v for another, w:
// local if vw is an edge and global otherwise.
//
// All neighbours through v share the (k−1)-set without v, so they are summed
// once per such set. A round takes time O(k·(k + d)·C(n, k)) for mean degree d.
type Sets struct {
	K         int
	LocalOnly bool
	// Colors holds the sets' colours in the order of [subgraph.All].
	Colors []uint64

	g          *graph.Graph
	typer      *subgraph.Typer
	ranker     subgraph.Ranker
	next, sums []uint64
}

// Bytes returns the memory needed for a graph of n vertices.
func (r *Sets) Bytes(n int) float64 {
	if r.K > n {
		return 0
	}
	return 16*subgraph.Binomial(n, r.K) + 8*subgraph.Binomial(n, r.K-1)
}

// each visits the sets with their ranks.
func (r *Sets) each(ctx context.Context, visit func(rank int, set []int32)) error {
	rank := 0
	for set := range subgraph.All(r.g.N, r.K) {
		if rank%1024 == 0 && ctx.Err() != nil {
			break
		}
		visit(rank, set)
		rank++
	}
	return ctx.Err()
}

// Start gives the sets of g their colours of round 0.
func (r *Sets) Start(ctx context.Context, g *graph.Graph) error {
	if r.typer == nil {
		r.typer = subgraph.NewTyper()
	}
	r.g = g
	r.ranker.Reset(g.N, r.K)
	run.Resize(&r.Colors, int(subgraph.Binomial(g.N, r.K)))
	return r.each(ctx, func(rank int, set []int32) { r.Colors[rank] = r.typer.Type(ctx, g, set) })
}

// Step runs one round.
func (r *Sets) Step(ctx context.Context) error {
	if len(r.Colors) == 0 {
		return nil
	}
	if !r.LocalOnly {
		run.Zeros(&r.sums, int(subgraph.Binomial(r.g.N, r.K-1)))
		err := r.each(ctx, func(rank int, set []int32) {
			for i := range set {
				r.sums[r.ranker.Without(set, i)] += r.Colors[rank]
			}
		})
		if err != nil {
			return err
		}
	}
	next := run.Resize(&r.next, len(r.Colors))
	err := r.each(ctx, func(rank int, set []int32) {
		var local, all uint64
		for i, v := range set {
			for _, w := range r.g.Neighbors(int(v)) {
				if other := r.ranker.Swapped(set, i, w); other >= 0 {
					local += r.Colors[other]
				}
			}
			if !r.LocalOnly {
				all += r.sums[r.ranker.Without(set, i)]
			}
		}
		// Given its own colour and the local multiset, all determines the global one.
		next[rank] = color.Mix(ownFactor*r.Colors[rank] + local + globalFactor(0)*all)
	})
	r.Colors, r.next = next, r.Colors
	return err
}
