package refine

import (
	"context"
	"fmt"
	"math"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Hashes returns one colour per graph, equal for two graphs exactly when the
// k-dimensional algorithm, run until stable, cannot tell them apart. With
// k = 1 the variant plays no part.
//
// The hash is the multiset of colours in the first round that splits nothing.
// That round records how the stable classes are joined, which fixes all later ones.
func Hashes(ctx context.Context, src *graph.Source, k int, variant Variant) ([]uint64, error) {
	if k < 1 || k > MaxK {
		return nil, fmt.Errorf("k must be between 1 and %d, not %d", MaxK, k)
	}
	if err := variant.Check(); err != nil {
		return nil, err
	}
	work, bytes := make([]float64, src.Len()), make([]float64, src.Len())
	var total float64
	for i := range work {
		n, _ := src.Size(i)
		work[i] = math.Pow(float64(n), float64(k))
		total += work[i]
		if k > 1 {
			bytes[i] = (&Tuples{K: k, Variant: variant}).Bytes(n) + 48*work[i]
		}
	}
	ctx, err := run.Admit(ctx, bytes, "lower k")
	if err != nil {
		return nil, err
	}
	hashes, stage := make([]uint64, src.Len()), run.Begin(ctx, "refining", total)
	return hashes, src.Each(ctx, func() func(int, *graph.Graph) error {
		var (
			vertices Vertices
			table    color.Table
		)
		tuples := Tuples{K: k, Variant: variant}
		return func(i int, g *graph.Graph) (err error) {
			colors, step := &tuples.Colors, func() error { return tuples.Step(ctx) }
			if k == 1 {
				colors, step = &vertices.Colors, func() error { vertices.Step(); return ctx.Err() }
				vertices.Start(g)
				err = vertices.hurry(ctx, &table)
			} else {
				err = tuples.Start(ctx, g)
			}
			classes := func() int {
				if k == 1 || k > MaxOrbitK {
					return table.Distinct(*colors)
				}
				table.Reset() // a class splits exactly when its orbit splits or grows
				grown, ids := 0, []int32(nil)
				err = tuples.Orbits(ctx, func(least []uint64, _ []float64, sizes []uint16) {
					next := table.Len()
					table.Number(least, run.Resize(&ids, len(least)))
					for j, id := range ids {
						if int(id) == next {
							next++
							grown += int(sizes[j])
						}
					}
				})
				return grown
			}
			for before := -1; err == nil; {
				now := classes()
				if now <= before || err != nil {
					break
				}
				before, err = now, step()
			}
			hashes[i] = color.Sum(*colors)
			stage.Add(work[i])
			return err
		}
	})
}

// hurry skips rounds that are sure to split a class, as a long path has so many of. Counting
// the classes costs more than a round, and if one round splits any, then so did all before it.
func (r *Vertices) hurry(ctx context.Context, table *color.Table) error {
	const stride, longGraph = 64, 1024
	if r.g.N < longGraph {
		return nil
	}
	var saved []uint64
	for rounds := 4; ctx.Err() == nil; rounds = min(2*rounds, stride) {
		saved = append(saved[:0], r.Colors...)
		for i := 1; i < rounds && ctx.Err() == nil; i++ {
			r.Step()
		}
		before := table.Distinct(r.Colors)
		r.Step()
		if table.Distinct(r.Colors) <= before {
			copy(r.Colors, saved)
			break
		}
	}
	return ctx.Err()
}

// Colors returns the 1-WL colours of rounds 0 to rounds: graph after graph, and
// within a graph round after round.
func Colors(ctx context.Context, src *graph.Source, rounds int) ([]uint64, error) {
	if rounds < 0 {
		return nil, fmt.Errorf("n_iter must be at least 0, not %d", rounds)
	}
	size := (float64(rounds) + 1) * float64(src.NodeStart[src.Len()])
	if err := run.Reserve(ctx, 16*size, "a colour per vertex and round", "lower n_iter"); err != nil {
		return nil, err
	}
	colors := make([]uint64, int(size))
	return colors, src.Each(ctx, func() func(int, *graph.Graph) error {
		var r Vertices
		return func(i int, g *graph.Graph) error {
			out := colors[(rounds+1)*int(src.NodeStart[i]):]
			r.Start(g)
			for round := 0; round <= rounds && g.N > 0 && ctx.Err() == nil; round++ {
				copy(out[round*g.N:], r.Colors)
				r.Step()
			}
			return nil
		}
	})
}
