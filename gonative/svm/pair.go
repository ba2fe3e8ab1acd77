package svm

import (
	"context"
	"slices"

	"lemango/gonative/run"
)

// pair is the two-class problem between two classes, on some of their rows.
type pair struct {
	problem
	y     []float64 // ±1, or 0 for rows outside
	share []float64 // C_i / C
	rows  []int32
}

// start sets up the classes first and second on the rows that train accepts.
func (p *pair) start(t *Task, first, second int32, train func(row int) bool) {
	p.matrix, p.rows = t.Matrix, p.rows[:0]
	p.resize(len(t.Classes))
	run.Zeros(&p.y, len(p.G))
	run.Zeros(&p.share, len(p.G))
	copy(p.Diagonal, t.Matrix.diagonal)
	for i, class := range t.Classes {
		if train(i) && (class == first || class == second) {
			if p.y[i], p.share[i] = 1, t.weight(class); class == second {
				p.y[i] = -1
			}
			p.rows = append(p.rows, int32(i))
		}
	}
	copy(p.G, p.y)
}

// bound sets C. The variables must stay within the new bounds.
func (p *pair) bound(c float64) {
	for _, i := range p.rows {
		limit := p.y[i] * p.share[i] * c
		p.lo[i], p.hi[i] = min(limit, 0), max(limit, 0)
		p.mark(int(i))
	}
}

// raise moves from the solution for one C to a start for a larger one. While
// most support vectors are at their bound, they will be at the new one too, so
// all are scaled with it. Otherwise the solution will hardly change, and stays.
func (p *pair) raise(from, to float64) {
	var linear, quadratic float64
	for _, i := range p.rows {
		linear += p.y[i] * p.beta[i]
		quadratic += p.beta[i] * (p.y[i] - p.G[i])
	}
	if ratio := to / from; from > 0 && linear > scaleAbove*quadratic {
		for _, i := range p.rows {
			if limit := p.y[i] * p.share[i]; p.beta[i] == limit*from {
				p.beta[i] = limit * to
			} else {
				p.beta[i] = min(max(p.beta[i]*ratio, min(limit*to, 0)), max(limit*to, 0))
			}
		}
		for i, y := range p.y {
			p.G[i] = y + ratio*(p.G[i]-y)
		}
	}
	p.bound(to)
}

// scaleAbove is the ratio of the objective's two sums above which raise scales.
// It is 1 when no variable is at its bound.
const scaleAbove = 2.5

func (p *pair) optimize(ctx context.Context) {
	steps := maxSteps
	if len(p.rows) > min(len(p.G)/2, maxPart) || len(p.rows) == 0 {
		p.solve(ctx, tolerance, &steps)
		return
	}
	if p.part == nil { // one pair among many classes starts as a part
		p.part = &problem{parent: &p.problem}
	}
	p.part.members = append(p.part.members[:0], p.rows...)
	p.solvePart(ctx, tolerance, &steps)
}

// machine returns the solution.
func (p *pair) machine() Machine {
	m := Machine{Intercept: p.intercept()}
	m.Support = slices.DeleteFunc(slices.Clone(p.rows), func(i int32) bool { return p.beta[i] == 0 })
	for _, i := range m.Support {
		m.Coefficients = append(m.Coefficients, p.beta[i])
	}
	return m
}
