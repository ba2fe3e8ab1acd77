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
// The steps taken depend on the problem's own variables alone, never on the rows
// outside it, so a fold of a shared matrix gets the solution of a matrix of its own.

var infinity = float32(math.Inf(1))

// problem is a set of variables with their rows of the kernel matrix.
type problem struct {
	simd.Gradient
	beta, lo, hi []float64
	kernel       source
	size         int // the number of variables that are not fixed at zero

	// The memory of those slices.
	doubles []float64
	singles []float32

	// The last part that was solved apart, kept for its memory.
	part       *problem
	partKernel submatrix
	unsettled  []int32
}

// reset makes room for n variables, all fixed at zero, of which size will get other bounds.
func (p *problem) reset(kernel source, n, size int) {
	p.kernel, p.size = kernel, size
	n = padded(max(n, 1))
	doubles, singles := run.Zeros(&p.doubles, 4*n), run.Zeros(&p.singles, 4*n)
	p.G, p.beta, p.lo, p.hi = doubles[:n], doubles[n:2*n], doubles[2*n:3*n], doubles[3*n:]
	p.Rise, p.Fall, p.Diagonal, p.Falling = singles[:n], singles[n:2*n], singles[2*n:3*n], singles[3*n:]
	for i := range n {
		p.Rise[i], p.Fall[i] = -infinity, infinity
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

// set moves variable i to beta, and updates the gradient.
func (p *problem) set(i int, beta float64) {
	if beta != p.beta[i] {
		simd.SubScaled(p.G, beta-p.beta[i], p.kernel.row(i))
		p.beta[i] = beta
		p.mark(i)
	}
}

// solve improves the variables until their gradients are within goal, and reports whether they
// got there before the steps, which it counts down, ran out or ctx was cancelled.
func (p *problem) solve(ctx context.Context, goal float32, steps *int) bool {
	i, most, least := p.Step(0, p.Diagonal, p.Diagonal)
	for taken := 1; most-least >= goal && *steps > 0; taken++ {
		row := p.kernel.row(i)
		j := p.Partner(most, p.Diagonal[i], row)
		if j < 0 {
			break
		}
		step := p.transfer(i, j, row[j])
		i, most, least = p.Step(step, row, p.kernel.row(j))
		*steps--

		switch {
		case taken%shrinkEvery > 0:
		case ctx.Err() != nil:
			*steps = 0
		case p.shrink(most, least, taken):
			p.solvePart(ctx, max(goal, (most-least)*partGoal), steps)
			i, most, least = p.Step(0, p.Diagonal, p.Diagonal)
		}
	}
	return most-least < goal
}

// transfer moves as much from variable j to variable i as gains the most, and returns how much.
func (p *problem) transfer(i, j int, kij float32) float64 {
	curvature := float64(p.Diagonal[i]) + float64(p.Diagonal[j]) - 2*float64(kij)
	if curvature < simd.MinCurvature {
		curvature = simd.MinCurvature
	}
	step := (p.G[i] - p.G[j]) / curvature
	up, down := p.hi[i]-p.beta[i], p.beta[j]-p.lo[j]
	if step < up && step < down && p.Fall[i] == 0 && p.Rise[j] == 0 { // mostly, both are free and stay so
		p.beta[i] += step
		p.beta[j] -= step
		return step
	}
	step = min(step, up, down)
	p.beta[i] += step
	p.beta[j] -= step
	if step == up { // be at the bound exactly, whatever the rounding
		p.beta[i] = p.hi[i]
	}
	if step == down {
		p.beta[j] = p.lo[j]
	}
	p.mark(i)
	p.mark(j)
	return step
}

const (
	shrinkEvery = 64
	// partGoal is the share of the present gap down to which a part is solved,
	// before the variables left out are looked at again.
	partGoal = 0.1
	// minShrunk is the size up to which a problem is solved whole.
	minShrunk = 32
	// maxPart bounds the variables of a part, and so its memory.
	maxPart = 4096
)

// shrink lists the variables that are in some violating pair, and reports whether
// they are few enough for copying their rows to pay, given the steps taken so far.
func (p *problem) shrink(most, least float32, taken int) bool {
	if p.size <= minShrunk {
		return false
	}
	limit := min(p.size/2, maxPart, 2*taken)
	p.unsettled = p.unsettled[:0]
	for i, g := range p.G {
		if float32(g)+p.Rise[i] < least && float32(g)+p.Fall[i] > most {
			continue
		}
		if len(p.unsettled) == limit {
			return false
		}
		p.unsettled = append(p.unsettled, int32(i))
	}
	return true
}

// solvePart solves for the unsettled variables, with the others fixed.
func (p *problem) solvePart(ctx context.Context, goal float32, steps *int) {
	if p.part == nil {
		p.part = &problem{}
	}
	part := p.part
	p.partKernel.reset(p.kernel, p.unsettled)
	part.reset(&p.partKernel, len(p.unsettled), len(p.unsettled))
	for i, m := range p.unsettled {
		part.G[i], part.Diagonal[i] = p.G[m], p.Diagonal[m]
		part.beta[i], part.lo[i], part.hi[i] = p.beta[m], p.lo[m], p.hi[m]
		part.mark(i)
	}
	part.solve(ctx, goal, steps)
	for i, m := range p.unsettled {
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
