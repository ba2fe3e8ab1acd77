package refine

import (
	"context"
	"fmt"
	"math"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// Variant says which tuples are a tuple's j-neighbours: those that differ from
// it at position j by an adjacent vertex (local) or by any vertex (global).
type Variant string

// The four variants of the k-dimensional algorithm.
const (
	Local     Variant = "local"  // δ-k-LWL, eq. 3.5
	LocalPlus Variant = "local+" // δ-k-LWL⁺, eq. 3.8: also how often each local colour occurs globally
	Delta     Variant = "delta"  // δ-k-WL, eq. 2.4: both kinds, told apart
	Global    Variant = "global" // k-WL, eq. 2.3
)

// Check reports an unknown variant.
func (v Variant) Check() error {
	if !slices.Contains([]Variant{Local, LocalPlus, Delta, Global}, v) {
		return fmt.Errorf(`variant must be "local", "local+", "delta" or "global", not %q`, string(v))
	}
	return nil
}

// MaxK bounds the length of tuples and the size of sets.
const MaxK = 64

// How two vertices of a tuple relate, if not by an arc.
const (
	equal = 2
	apart = 4
)

// pairFactor marks the relation between two positions.
func pairFactor(later, earlier int) uint64 {
	return color.Factor(pairRole + uint64(later*MaxK+earlier))
}

// Tuples runs the k-dimensional Weisfeiler–Leman algorithm for k ≥ 2.
//
// No graph of tuples is built. The colours form an n^k array, taken row by row
// along its last axis. A local step along another axis adds whole rows; the
// global multiset is one sum per line of the array, shared by the n tuples on
// it. A round of any variant so takes time O(k·d·n^k) for mean degree d.
type Tuples struct {
	K       int
	Variant Variant
	// Colors holds the colour of (v₁, …, v_k) at index Σ v_j·n^(k−j).
	Colors []uint64

	g       *graph.Graph
	strides []int // by position, counted from the last
	next    []uint64
	lines   [][]uint64 // per position: the sum along each line
	counted [][]uint64 // per position: each colour joined with its count in its line
	pairs   []uint64   // the relations of all pairs of vertices
	sums    neighborSums
	base    []uint64
	terms   []simd.Term
	table   color.Table
	orbits  color.Counts
}

// ColorOf returns the colour of a tuple.
func (r *Tuples) ColorOf(tuple []int32) uint64 {
	index := 0
	for _, v := range tuple {
		index = index*r.g.N + int(v)
	}
	return r.Colors[index]
}

// Bytes returns the memory needed for a graph of n vertices.
func (r *Tuples) Bytes(n int) float64 {
	arrays := 2.0
	if r.Variant == LocalPlus {
		arrays += float64(r.K)
	}
	return 8 * (arrays*math.Pow(float64(n), float64(r.K)) + float64(n)*float64(n) +
		float64(r.K)*math.Pow(float64(n), float64(r.K-1)))
}

// padded resizes *s to n, with room behind for simd.Combine to run over.
func padded(s *[]uint64, n int) []uint64 {
	*s = run.Resize(s, n+simd.Lanes)[:n]
	return *s
}

// term is the row of array that begins at start.
func (r *Tuples) term(array []uint64, start int, factor uint64) simd.Term {
	return simd.Term{Row: array[start : start+simd.Padded(r.g.N)], Factor: factor}
}

// rows calls visit with the start of each row and its vertices by position.
// Position 0, which varies along the row, is unused.
func (r *Tuples) rows(ctx context.Context, visit func(start int, at []int)) error {
	var digits [MaxK + 1]int
	at := digits[:r.K+1]
	for start, row := 0, 0; start < len(r.Colors); start, row = start+r.g.N, row+1 {
		if row%64 == 63 && ctx.Err() != nil {
			return ctx.Err()
		}
		visit(start, at[:r.K])
		for j := 1; ; j++ {
			if at[j]++; at[j] < r.g.N || j == r.K {
				break
			}
			at[j] = 0
		}
	}
	return nil
}

// Start colours each tuple of g by its vertices' labels in order and, per pair
// of positions, by whether they are equal, apart or joined by which arc.
func (r *Tuples) Start(ctx context.Context, g *graph.Graph) error {
	n := g.N
	r.g, r.strides = g, append(r.strides[:0], 1)
	for j := range r.K {
		r.strides = append(r.strides, n*r.strides[j])
	}
	clear(r.terms[:cap(r.terms)]) // or they would keep the last graph's arrays alive
	padded(&r.Colors, r.strides[r.K])
	pairs, base := padded(&r.pairs, n*n), padded(&r.base, n)
	for u := range n {
		row, far := pairs[u*n:][:n], color.Mix(apart)
		for v := range row {
			row[v] = far
		}
		row[u] = color.Mix(equal)
		for a := g.Start[u]; a < g.Start[u+1]; a++ {
			row[g.Head[a]] = color.Mix(g.ArcLabel(a))
		}
	}
	last := labelFactor(0)
	return r.rows(ctx, func(start int, at []int) {
		var fixed uint64
		r.terms = r.terms[:0]
		for j := 1; j < r.K; j++ {
			fixed += labelFactor(j) * g.Labels[at[j]]
			for i := 1; i < j; i++ {
				fixed += pairFactor(j, i) * pairs[at[j]*n+at[i]]
			}
			r.terms = append(r.terms, r.term(pairs, at[j]*n, pairFactor(j, 0)))
		}
		for v, label := range g.Labels {
			base[v] = fixed + last*label
		}
		simd.Combine(r.Colors[start:], base, r.terms, n)
	})
}

// Step runs one round.
func (r *Tuples) Step(ctx context.Context) error {
	g, n := r.g, r.g.N
	local, global := r.Variant != Global, r.Variant == Global || r.Variant == Delta
	seen := func(int) []uint64 { return r.Colors } // what a local neighbour shows
	var err error
	if global {
		err = r.sumLines(ctx)
	} else if r.Variant == LocalPlus {
		seen = func(j int) []uint64 { return r.counted[j] }
		err = r.countLines(ctx)
	}
	if err != nil {
		return err
	}
	next := padded(&r.next, len(r.Colors))
	err = r.rows(ctx, func(start int, at []int) {
		base := r.base[:n]
		if local {
			base = r.sums.of(g, seen(0)[start:][:n])
		} else {
			clear(base)
		}
		if global {
			line := color.Sum(r.Colors[start:][:n])
			for v := range base {
				base[v] += line
			}
		}
		terms := r.terms[:0]
		terms = append(terms, r.term(r.Colors, start, ownFactor))
		for j := 1; j < r.K; j++ {
			if global {
				terms = append(terms, r.term(r.lines[j], r.line(start, j), globalFactor(j)))
			}
			v, factor, colors := at[j], localFactor(j), seen(j)
			for a := g.Start[v]; local && a < g.Start[v+1]; a++ {
				terms = append(terms, r.term(colors, start+(int(g.Head[a])-v)*r.strides[j], factor*g.ArcLabel(a)))
			}
		}
		simd.Combine(next[start:], base, terms, n)
		r.terms = terms
	})
	r.Colors, r.next = next, r.Colors
	return err
}

// line numbers the line along position j through the tuple at index.
func (r *Tuples) line(index, j int) int {
	return index/r.strides[j+1]*r.strides[j] + index%r.strides[j]
}

func (r *Tuples) sumLines(ctx context.Context) error {
	for j := range run.Resize(&r.lines, r.K) {
		clear(padded(&r.lines[j], r.strides[r.K-1]))
	}
	return r.rows(ctx, func(start int, _ []int) {
		row := r.Colors[start:][:r.g.N]
		for j := 1; j < r.K; j++ {
			sums := r.lines[j][r.line(start, j):][:len(row)]
			for v, c := range row {
				sums[v] += c
			}
		}
	})
}

// countLines pairs each colour with #ʲ of eq. 3.9.
func (r *Tuples) countLines(ctx context.Context) error {
	n := r.g.N
	line, ids, counts := r.base[:n], make([]int32, n), make([]uint64, n)
	for j := range run.Resize(&r.counted, r.K) {
		counted, stride := padded(&r.counted[j], len(r.Colors)), r.strides[j]
		for l := range r.strides[r.K-1] {
			if err := ctx.Err(); err != nil {
				return err
			}
			first := l/stride*r.strides[j+1] + l%stride
			for v := range line {
				line[v] = r.Colors[first+v*stride]
			}
			r.table.Reset()
			r.table.Number(line, ids)
			clear(counts)
			for _, id := range ids {
				counts[id]++
			}
			for v, id := range ids {
				counted[first+v*stride] = color.Mix(line[v] + counts[id])
			}
		}
	}
	return nil
}
