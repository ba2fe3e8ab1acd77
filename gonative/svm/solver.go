package svm

import (
	"context"
	"math"

	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// The solver maximises the dual of the two-class C-SVM,
//
//	Σ y_i·β_i − ½·Σ β_i·β_j·K_ij   subject to   Σ β_i = 0,  lo_i ≤ β_i ≤ hi_i,
//
// where y_i = ±1 and the bounds are [0, C_i] for y_i = 1 and [−C_i, 0] otherwise.
// The gradient is G_i = y_i − Σ_j K_ij·β_j. Sequential minimal optimisation
// moves mass from one variable to another, chosen by the second-order rule of
// Fan, Chen and Lin (2005), until no pair's gradients differ by the tolerance.
//
// Each step is two vectorised passes over whole rows of the shared matrix. Rows
// outside the problem have the bounds [0, 0]; their gradient is still kept, and
// gives their decision values for nothing. When most variables have settled at
// a bound, the others are copied into a smaller problem, solved the same way.

const (
	tolerance = 1e-3       // as libsvm's
	maxSteps  = 10_000_000 // likewise; it ends the search on matrices that are not kernels
)

var infinity = float32(math.Inf(1))

// problem is a set of variables with their rows of the kernel matrix.
type problem struct {
	simd.Gradient
	beta, lo, hi []float64

	matrix *Matrix // for the whole problem

	parent  *problem // for a part: its rows are copied from there on first use
	members []int32
	slot    []int32 // one more than a row's place in cache
	cache   []float32
	cached  int

	part *problem // kept for its memory
}

// resize makes room for n variables, all fixed at zero.
func (p *problem) resize(n int) {
	n = padded(max(n, 1))
	for _, s := range []*[]float64{&p.G, &p.beta, &p.lo, &p.hi} {
		run.Zeros(s, n)
	}
	for _, s := range []*[]float32{&p.Rise, &p.Fall, &p.Diagonal, &p.Falling} {
		run.Zeros(s, n)
	}
	for i := range n {
		p.mark(i)
	}
}

// mark records which ways variable i can move.
func (p *problem) mark(i int) {
	p.Rise[i], p.Fall[i] = -infinity, infinity
	if p.beta[i] < p.hi[i] {
		p.Rise[i] = 0
	}
	if p.beta[i] > p.lo[i] {
		p.Fall[i] = 0
	}
}

func (p *problem) row(i int) []float32 {
	if p.parent == nil {
		return p.matrix.row(i)
	}
	n := len(p.G)
	if p.slot[i] > 0 {
		return p.cache[int(p.slot[i]-1)*n:][:n]
	}
	row, whole := p.cache[p.cached*n:][:n], p.parent.row(int(p.members[i]))
	for j, m := range p.members {
		row[j] = whole[m]
	}
	clear(row[len(p.members):])
	p.cached++
	p.slot[i] = int32(p.cached)
	return row
}

// set moves variable i to beta, and updates the gradient.
func (p *problem) set(i int, beta float64) {
	if beta != p.beta[i] {
		simd.SubScaled(p.G, beta-p.beta[i], p.row(i))
		p.beta[i] = beta
		p.mark(i)
	}
}

// solve improves the variables until their gradients are within goal, or the steps run out.
func (p *problem) solve(ctx context.Context, goal float32, steps *int) {
	i, most, least := p.Step(0, p.Diagonal, p.Diagonal)
	for taken := 1; most-least >= goal && *steps > 0; taken++ {
		a := p.row(i)
		j := p.Partner(most, p.Diagonal[i], a)
		if j < 0 {
			break
		}
		curvature := max(float64(p.Diagonal[i])+float64(p.Diagonal[j])-2*float64(a[j]), simd.MinCurvature)
		up, down := p.hi[i]-p.beta[i], p.beta[j]-p.lo[j]
		step := min((p.G[i]-p.G[j])/curvature, up, down)
		if p.beta[i] += step; step == up {
			p.beta[i] = p.hi[i]
		}
		if p.beta[j] -= step; step == down {
			p.beta[j] = p.lo[j]
		}
		p.mark(i)
		p.mark(j)
		i, most, least = p.Step(step, a, p.row(j))

		if *steps--; taken%shrinkEvery > 0 {
			continue
		}
		if ctx.Err() != nil {
			*steps = 0
		} else if p.shrink(most, least, taken) {
			p.solvePart(ctx, max(goal, (most-least)*partGoal), steps)
			i, most, least = p.Step(0, p.Diagonal, p.Diagonal)
		}
	}
}

const (
	shrinkEvery = 64
	// partGoal is the share of the present gap down to which a part is solved,
	// before the variables left out are looked at again.
	partGoal = 0.1
	// maxPart bounds the variables of a part, and so its memory.
	maxPart = 4096
)

// shrink lists the variables that are in some violating pair, and reports whether
// they are few enough for copying their rows to pay, given the steps taken so far.
func (p *problem) shrink(most, least float32, taken int) bool {
	if p.part == nil {
		p.part = &problem{parent: p}
	}
	members, limit := p.part.members[:0], min(len(p.G)/2, maxPart, 2*taken)
	for i, g := range p.G {
		if x := float32(g); x+p.Rise[i] >= least || x+p.Fall[i] <= most {
			if members = append(members, int32(i)); len(members) > limit {
				break
			}
		}
	}
	p.part.members = members
	return len(members) <= limit && len(p.G) > 32
}

// solvePart solves for the variables in p.part.members, with the others fixed.
func (p *problem) solvePart(ctx context.Context, goal float32, steps *int) {
	part := p.part
	part.resize(len(part.members))
	run.Zeros(&part.slot, len(part.members))
	run.Resize(&part.cache, len(part.members)*len(part.G))
	part.cached = 0
	for i, m := range part.members {
		part.G[i], part.beta[i], part.lo[i], part.hi[i], part.Diagonal[i] = p.G[m], p.beta[m], p.lo[m], p.hi[m], p.Diagonal[m]
		part.mark(i)
	}
	part.solve(ctx, goal, steps)
	for i, m := range part.members {
		p.set(int(m), part.beta[i])
	}
}

// intercept returns the mean gradient of the free variables or, if there are
// none, the middle of the range that the others leave.
func (p *problem) intercept() float64 {
	sum, free, above, below := 0.0, 0.0, math.Inf(-1), math.Inf(1)
	for i, g := range p.G {
		switch rises, falls := p.Rise[i] == 0, p.Fall[i] == 0; {
		case rises && falls:
			sum, free = sum+g, free+1
		case rises:
			above = max(above, g)
		case falls:
			below = min(below, g)
		}
	}
	switch {
	case free > 0:
		return sum / free
	case math.IsInf(above, 0) && math.IsInf(below, 0):
		return 0
	case math.IsInf(above, 0): // only one class is there
		return below
	case math.IsInf(below, 0):
		return above
	}
	return (above + below) / 2
}
