package algorithm

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Small graphs are decomposed whole. Of others, only the leading eigenvectors are
// found, by subspace iteration with a Chebyshev filter (Zhou, Saad, Tiago and
// Chelikowsky, 2006), which unlike Lanczos's method sees repeated eigenvalues:
//
//  1. Take the best approximations to eigenvectors of A² within a block of vectors.
//     They are those of A by magnitude, with λ and −λ together.
//  2. Stop if the wanted ones are exact. Double the block if a tie reaches its end.
//  3. Apply a polynomial in A that is small up to the block's least magnitude, and
//     rises as fast as any beyond it.
const (
	decomposedAtOnce = 64      // vertices
	decomposedAtMost = 1000    // if the iteration fails
	iterationBudget  = 1 << 31 // in steps of about a nanosecond
)

// SpectrumCost estimates the work and memory of [SpectralCoordinates].
func SpectrumCost(g *graph.Graph, count int) (work, bytes float64) {
	n, block := float64(g.N), float64(min(g.N, blockFor(count)))
	return block * (200*float64(len(g.Head)) + 20*n*block), 32 * n * block
}

func blockFor(count int) int { return 2*count + 6 }

// SpectralCoordinates returns the absolute entries of count unit eigenvectors of the
// adjacency matrix, or of all if it has fewer, in order of falling magnitude of their
// eigenvalues. It ignores labels and directions. Where magnitudes tie, the vectors
// are open to choice; each is then the root mean square of them all, which is not.
func SpectralCoordinates(ctx context.Context, g *graph.Graph, count int) ([][]float64, error) {
	count = min(count, g.N)
	pairs, err := leadingPairs(ctx, g, count)
	if err != nil {
		return nil, err
	}
	var coordinates [][]float64
	rest := slices.Repeat([]float64{1}, g.N) // each vertex's squares add up to 1 over all eigenvectors
	for len(coordinates) < count {
		first := len(coordinates)
		end, squares := EndOfTie(pairs, first), make([]float64, g.N)
		if end == len(pairs) { // the last tie takes what is left, as pairs may lack some of its vectors
			end, squares = g.N, rest
		} else {
			for _, pair := range pairs[first:end] {
				for v, x := range pair.Vector {
					squares[v] += x * x
				}
			}
			floats.Sub(rest, squares)
		}
		for v, sum := range squares {
			squares[v] = math.Sqrt(max(0, sum) / float64(end-first))
		}
		coordinates = append(coordinates, slices.Repeat([][]float64{squares}, min(end, count)-first)...)
	}
	return coordinates, nil
}

// leadingPairs returns pairs of which the first count, and those that tie with them, are
// exact. If that tie reaches the last pair, it reaches the graph's last as well.
func leadingPairs(ctx context.Context, g *graph.Graph, count int) ([]Eigenpair, error) {
	if g.N > decomposedAtOnce {
		s := subspace{g: g, scratch: make([]float64, g.N)}
		if found, err := s.iterate(ctx, count); found || err != nil {
			return s.pairs, err
		}
	}
	if g.N > decomposedAtMost {
		return nil, fmt.Errorf("%w: it has over %d vertices, and too many of its leading eigenvalues are equal or nearly so; lower n_dimensions, or use WeisfeilerLeman",
			run.ErrTooLarge, decomposedAtMost)
	}
	adjacency := make([]float64, g.N*g.N)
	for v := range g.N {
		for _, w := range g.Neighbors(v) {
			adjacency[v*g.N+int(w)] = 1
		}
	}
	return Eigenpairs(g.N, func(v, w int) float64 { return adjacency[v*g.N+w] })
}

// subspace is a block of approximate eigenvectors.
type subspace struct {
	g       *graph.Graph
	pairs   []Eigenpair
	scratch []float64
	drawn   uint64 // random numbers so far
}

// iterate reports whether it has found the pairs of [leadingPairs].
func (s *subspace) iterate(ctx context.Context, count int) (bool, error) {
	n, arcs := float64(s.g.N), float64(len(s.g.Head))
	expected, _ := SpectrumCost(s.g, count)
	size, budget := blockFor(count), max(iterationBudget, 4*expected)
	for round := 1; 3*size < s.g.N && ctx.Err() == nil; round++ {
		budget -= float64(size) * (2*n*float64(size) + 3*arcs)
		if budget < 0 {
			break
		}
		if err := run.Reserve(ctx, 32*n*float64(size), "its eigenvectors", "lower n_dimensions"); err != nil {
			return false, err
		}
		for len(s.pairs) < size {
			s.pairs = append(s.pairs, Eigenpair{Vector: make([]float64, s.g.N)})
		}
		if err := s.rotate(); err != nil {
			return false, err
		}
		end := EndOfTie(s.pairs, count-1)
		exact := !slices.ContainsFunc(s.pairs[:min(end, size-1)], s.inexact)
		if exact && (end < size || Rank(s.pairs) < size) {
			return true, nil
		}
		budget -= float64(s.filter(ctx)*size) * (n + arcs)
		if end == size && Rank(s.pairs) == size || round%25 == 0 {
			size *= 2
		}
	}
	return false, ctx.Err()
}

// multiply sets y = A·x.
func (s *subspace) multiply(y, x []float64) []float64 {
	for v := range y {
		var sum float64
		for _, w := range s.g.Neighbors(v) {
			sum += x[w]
		}
		y[v] = sum
	}
	return y
}

// orthonormalize is Gram and Schmidt's method. A vector that lies in the span of those before it is drawn anew.
func (s *subspace) orthonormalize() {
	for i, pair := range s.pairs {
		for x, kept := pair.Vector, 0.0; kept < 0.5; { // much cancellation calls for another pass
			before := floats.Dot(x, x)
			for _, earlier := range s.pairs[:i] {
				floats.AddScaled(x, -floats.Dot(x, earlier.Vector), earlier.Vector)
			}
			if after := floats.Dot(x, x); after > 1e-24*before {
				floats.Scale(1/math.Sqrt(after), x)
				kept = after / before
				continue
			}
			for v := range x {
				s.drawn++
				x[v] = color.Uniform(color.Mix(s.drawn)) - 0.5
			}
		}
	}
}

// rotate is step 1.
func (s *subspace) rotate() error {
	s.orthonormalize()
	images := make([][]float64, len(s.pairs))
	for i, pair := range s.pairs {
		images[i] = s.multiply(make([]float64, s.g.N), pair.Vector)
	}
	small, err := Eigenpairs(len(images), func(i, j int) float64 { return floats.Dot(images[i], images[j]) })
	for i, pair := range small {
		clear(images[i])
		for j, share := range pair.Vector {
			floats.AddScaled(images[i], share, s.pairs[j].Vector)
		}
		small[i] = Eigenpair{math.Sqrt(pair.Magnitude), images[i]}
	}
	s.pairs = small
	return err
}

func (s *subspace) inexact(p Eigenpair) bool {
	residual := s.multiply(make([]float64, s.g.N), s.multiply(s.scratch, p.Vector))
	floats.AddScaled(residual, -p.Magnitude*p.Magnitude, p.Vector)
	return floats.Norm(residual, 2) > 1e-12*s.pairs[0].Magnitude*s.pairs[0].Magnitude
}

// filter is step 3, and returns the degree. That is even, and so low that the largest
// eigenvalue, which it raises most, does not drown the others in rounding errors.
func (s *subspace) filter(ctx context.Context) int {
	largest := s.pairs[0].Magnitude
	cut := max(s.pairs[len(s.pairs)-1].Magnitude, 1e-3*largest)
	degree := 2 * int(max(1, min(50, math.Acosh(1e7)/math.Acosh(largest/cut)/2)))
	previous := make([]float64, s.g.N)
	for i := 0; i < len(s.pairs) && ctx.Err() == nil; i++ {
		x := s.pairs[i].Vector
		clear(previous)
		for step := range degree { // T₁ = t·T₀ and Tₖ₊₁ = 2t·Tₖ − Tₖ₋₁, with t = A/cut
			factor := float64(min(step+1, 2)) / cut
			for v, y := range s.multiply(s.scratch, x) {
				previous[v], x[v] = x[v], factor*y-previous[v]
			}
		}
		floats.Scale(1/floats.Norm(x, math.Inf(1)), x)
	}
	return degree
}
