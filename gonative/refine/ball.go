package refine

import (
	"context"
	"math"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Ball numbers the distinct k-tuples around some centres, nearest first. A step
// replaces one vertex of a tuple by a neighbour (Definition 3.3.9).
type Ball struct {
	g       *graph.Graph
	k       int
	table   color.Table // a tuple's key is the sum of its tokens
	members []int32     // k vertices per tuple
	ends    []int       // by distance, the number of tuples that are no farther
	met     []uint64    // if the tuples are few, a bit for each that addNeighbors has met, which spares the table
	checked int         // the number of tuples for which memory was last reserved
}

// token stands for a vertex in a place.
func token(place int, v int32) uint64 { return color.Mix(uint64(place)<<32 | uint64(v)) }

// Start empties the ball, for k-tuples of g.
func (b *Ball) Start(g *graph.Graph, k int) {
	b.g, b.k, b.members, b.ends, b.checked = g, k, b.members[:0], b.ends[:0], 0
	b.table.Reset()
	b.met = b.met[:0]
	if all := math.Pow(float64(g.N), float64(k)); all <= 1<<22 && len(g.Head) > 4*g.N {
		run.Zeros(&b.met, int(all)/64+1)
	}
}

// Add makes a tuple a centre, and returns its number. All centres come before [Ball.Grow].
func (b *Ball) Add(tuple []int32) int {
	var key uint64
	for place, v := range tuple {
		key += token(place, v)
	}
	known := b.table.Len()
	number := b.table.ID(key)
	if number == known {
		b.members = append(b.members, tuple...)
	}
	return number
}

// Grow adds the tuples within so many steps of a centre.
func (b *Ball) Grow(ctx context.Context, steps int) error {
	all := math.Pow(float64(b.g.N), float64(b.k))
	b.ends = append(b.ends, b.table.Len())
	for next := 0; len(b.ends) <= steps; b.ends = append(b.ends, b.table.Len()) {
		for ; next < b.ends[len(b.ends)-1] && float64(b.table.Len()) < all; next++ {
			b.addNeighbors(next)
			if err := b.reserve(ctx, next); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Ball) addNeighbors(i int) {
	for place := range b.k {
		v := b.Tuple(i)[place]
		base, stride := b.line(i, place)
		rest := b.table.Keys[i] - token(place, v)
		for _, w := range b.g.Neighbors(int(v)) {
			if len(b.met) > 0 {
				bit := base + stride*uint(w)
				if b.met[bit/64]>>(bit%64)&1 == 1 {
					continue
				}
				b.met[bit/64] |= 1 << (bit % 64)
			}
			known := b.table.Len()
			if b.table.ID(rest+token(place, w)) == known {
				b.members = append(b.members, b.Tuple(i)...)
				b.members[known*b.k+place] = w
			}
		}
	}
}

// line locates in met the tuples that differ from tuple i in one place: at base + stride·vertex.
func (b *Ball) line(i, place int) (base, stride uint) {
	power := uint(1)
	for j, v := range b.Tuple(i) {
		if j == place {
			stride = power
		} else {
			base += power * uint(v)
		}
		power *= uint(b.g.N)
	}
	return base, stride
}

// reserve checks now and then that the ball can go on growing.
func (b *Ball) reserve(ctx context.Context, step int) error {
	const what, advice = "the neighbourhood of the samples", "lower n_iter, k or n_samples"
	size := b.table.Len()
	if size > 2*b.checked {
		b.checked = size
		bytes := float64(size) * float64(128+16*b.k)
		if size > math.MaxInt32/4 { // the table could not number twice as many
			bytes = math.Inf(1)
		}
		return run.Reserve(ctx, bytes, what, advice)
	}
	if step%256 == 0 {
		return ctx.Err()
	}
	return nil
}

// Within returns the number of tuples at most so many steps from a centre, as far as the ball has grown.
func (b *Ball) Within(steps int) int { return b.ends[min(steps, len(b.ends)-1)] }

// Tuple returns the vertices of tuple i.
func (b *Ball) Tuple(i int) []int32 { return b.members[i*b.k:][:b.k] }
