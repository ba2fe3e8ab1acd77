package svm

import (
	"context"

	"lemango/gonative/calibrate"
	"lemango/gonative/internal/simd"
)

const (
	tolerance = 1e-3       // as libsvm's
	maxSteps  = 10_000_000 // likewise
	// coarseTolerance is enough to tell which Cs are among the best.
	coarseTolerance = 0.1
	// stepsPerRow bounds a fit in a search that has solved a smaller C, and so can do without this one.
	stepsPerRow = 1000
	// minSeeded is the number of rows from which it pays to start a pair from another fold's solution.
	minSeeded = 256
)

// seeds holds a solution, on mostly the same rows, for some pairs of classes.
type seeds map[[2]int]Machine

// outcome is how one C did on one fold.
type outcome struct {
	scores []float64 // for each row tested, as from ClassScores
	right  []bool
	seeds  seeds
}

// trial trains on all folds but one, and tests on that one.
type trial struct {
	*sample
	tolerance float64
	train     [][]int32
	test      []int32
	across    []float32 // each row's kernel with the rows tested, if some pair needs it
}

func (d *sample) trial(fold int, tolerance float64) *trial {
	train, test := d.split(fold)
	return &trial{sample: d, tolerance: tolerance, train: train, test: test}
}

// run tries each of cs in turn, the first from its seeds, up to one that does not converge.
func (t *trial) run(ctx context.Context, cs []float64, start seeds) []outcome {
	p := spare.Get().(*pair)
	defer p.release()
	outcomes, ballots := make([]outcome, len(cs)), make([]*ballot, len(cs))
	for c := range cs {
		outcomes[c].seeds, ballots[c] = seeds{}, newBallot(len(t.classes), len(t.test))
	}
	decisions := make([]float64, padded(max(1, len(t.test))))
	for first, second := range pairs(len(t.classes)) {
		if ctx.Err() != nil {
			return nil
		}
		p.start(t.matrix, t.train[first], t.train[second], t.weights)
		for c, cost := range cs {
			p.raise(cost)
			steps := min(maxSteps, stepsPerRow*max(len(p.rows), minSeeded))
			if c == 0 {
				steps = maxSteps
				p.seed(start[[2]int{first, second}])
			}
			if !p.solve(ctx, t.goal(cost), &steps) {
				cs = cs[:c]
				break
			}
			t.decide(p, decisions)
			ballots[c].add(first, second, decisions[:len(t.test)])
			if len(p.rows) >= minSeeded {
				outcomes[c].seeds[[2]int{first, second}] = p.machine()
			}
		}
	}
	width := calibrate.Scores(len(t.classes))
	for c := range cs {
		o := &outcomes[c]
		o.scores, o.right = make([]float64, len(t.test)*width), make([]bool, len(t.test))
		for place, i := range t.test {
			o.right[place] = ballots[c].result(o.scores[place*width:][:width], place) == int(t.places[i])
		}
	}
	return outcomes[:len(cs)]
}

// goal returns the tolerance for a C. It is no coarser than what one variable can add to a decision value.
func (t *trial) goal(c float64) float32 {
	return float32(min(max(c*t.scale, tolerance), t.tolerance))
}

// decide writes the pair's decision value for each row tested.
func (t *trial) decide(p *pair, decisions []float64) {
	intercept := p.intercept()
	if p.spansMatrix() {
		for place, i := range t.test {
			decisions[place] = intercept - p.G[i]
		}
		return
	}
	stride := len(decisions)
	if t.across == nil {
		t.across = make([]float32, t.matrix.n*stride)
		for _, i := range t.rows {
			row := t.matrix.row(int(i))
			for place, j := range t.test {
				t.across[int(i)*stride+place] = row[j]
			}
		}
	}
	for place := range decisions {
		decisions[place] = intercept
	}
	for place, v := range p.variables {
		if p.beta[v] != 0 {
			simd.SubScaled(decisions, -p.beta[v], t.across[int(p.rows[place])*stride:])
		}
	}
}
