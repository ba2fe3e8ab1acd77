package svm

import (
	"slices"
	"sync"

	"lemango/gonative/run"
)

// pair is the problem between two classes, on some of their rows.
type pair struct {
	problem
	rows      []int32   // of the matrix, in increasing order
	variables []int     // for each of rows
	y         []float64 // by variable: ±1, or 0 outside the problem
	weights   []float64 // by variable: C_i / C
	c         float64

	// own holds a copy of the rows if they are few, as for one pair among many classes.
	own submatrix
}

// spare holds pairs that are not in use, for their memory.
var spare = sync.Pool{New: func() any { return &pair{} }}

// release returns p to spare, where it must not keep the matrix alive.
func (p *pair) release() {
	p.kernel, p.own.whole, p.partKernel.whole = nil, nil, nil
	spare.Put(p)
}

// maxFilled is the number of rows up to which nearly all will be needed, and are best copied at once.
const maxFilled = 64

// start sets up the rows of two classes, with C and all variables 0.
func (p *pair) start(m *Matrix, first, second []int32, weights []float64) {
	p.c, p.variables = 0, p.variables[:0]
	p.rows = append(append(p.rows[:0], first...), second...)
	slices.Sort(p.rows)
	if len(p.rows) <= min(m.n/2, maxPart) {
		p.own.reset(m, p.rows)
		if len(p.rows) <= maxFilled {
			p.own.fill()
		}
		p.reset(&p.own, len(p.rows), len(p.rows))
	} else {
		p.reset(m, m.n, len(p.rows))
	}
	run.Zeros(&p.y, len(p.G))
	run.Zeros(&p.weights, len(p.G))
	for place, i := range p.rows {
		v := place
		if p.spansMatrix() {
			v = int(i)
		}
		p.variables = append(p.variables, v)
		p.y[v], p.weights[v], p.Diagonal[v] = -1, weights[i], m.diagonal[i]
		if len(first) > 0 && first[0] == i {
			p.y[v], first = 1, first[1:]
		}
	}
	copy(p.G, p.y)
}

// spansMatrix reports whether every row of the matrix has a variable, and so a gradient.
func (p *pair) spansMatrix() bool { return p.kernel != source(&p.own) }

// raise moves from the solution for the present C to a start for a larger one. While
// most support vectors are at their bound, they will be at the new one too, so
// all are scaled with it. Otherwise the solution will hardly change, and stays.
func (p *pair) raise(c float64) {
	var linear, quadratic float64
	for _, v := range p.variables {
		linear += p.y[v] * p.beta[v]
		quadratic += p.beta[v] * (p.y[v] - p.G[v])
	}
	ratio := 1.0
	if p.c > 0 && linear > scaleAbove*quadratic {
		ratio = c / p.c
		for v, y := range p.y {
			p.G[v] = y + ratio*(p.G[v]-y)
		}
	}
	for _, v := range p.variables {
		before, bound := p.lo[v]+p.hi[v], p.y[v]*p.weights[v]*c
		p.lo[v], p.hi[v] = min(bound, 0), max(bound, 0)
		if ratio > 1 && p.beta[v] == before {
			p.beta[v] = bound
		} else {
			p.beta[v] = min(max(p.beta[v]*ratio, p.lo[v]), p.hi[v])
		}
		p.mark(v)
	}
	p.c = c
}

// scaleAbove is the ratio of the objective's two sums above which raise scales.
// It is 1 when no variable is at its bound.
const scaleAbove = 2.5

// seed moves from 0 to near the solution for the same C on mostly the same rows.
// Its rows that are outside this problem leave Σ β ≠ 0, which the first of the others pay for.
func (p *pair) seed(near Machine) {
	if near.Support == nil {
		return
	}
	start, excess := make([]float64, len(p.rows)), 0.0
	for s, i := range near.Support {
		if place, inside := slices.BinarySearch(p.rows, i); inside {
			start[place] = near.Coefficients[s]
			excess += start[place]
		}
	}
	for place, beta := range start {
		paid := min(max(excess, min(beta, 0)), max(beta, 0)) // as much of the excess as lies between 0 and beta
		excess -= paid
		p.set(p.variables[place], beta-paid)
	}
}

// machine returns the solution.
func (p *pair) machine() Machine {
	m := Machine{
		Support:      make([]int32, 0, len(p.rows)),
		Coefficients: make([]float64, 0, len(p.rows)),
		Intercept:    p.intercept(),
	}
	for place, v := range p.variables {
		if p.beta[v] != 0 {
			m.Support = append(m.Support, p.rows[place])
			m.Coefficients = append(m.Coefficients, p.beta[v])
		}
	}
	return m
}
