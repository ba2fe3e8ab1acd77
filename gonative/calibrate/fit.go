package calibrate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// HeldOut is what a classifier said about rows that it was not trained on.
type HeldOut struct {
	Questions int `json:"questions"`
	Classes   int `json:"classes"` // of each question
	// Scores has a row as for [Calibration.Apply] for each row.
	Scores []float64 `json:"scores"`
	// Truth has each row's class for each question, from 0, or -1 if it is unknown.
	Truth []int32 `json:"truth"`
	// Weights has one for each row, or for each entry of Truth. It may be empty.
	Weights []float64 `json:"weights"`
}

// Fit returns the slopes and offsets with the least cross-entropy: Platt's (1999)
// scaling for two classes, and one temperature with a bias per class for more.
// The offsets may change which class is predicted.
//
// As Platt does, it doubts the n known classes by about 1/n, so that scores
// without a mistake still get a finite slope. A question without any keeps its scores.
func Fit(ctx context.Context, h HeldOut) (Calibration, error) { return h.fit(ctx, Scores(h.Classes)) }

// FitSlopes is [Fit] with all offsets 0, so that no predicted class changes.
func FitSlopes(ctx context.Context, h HeldOut) (Calibration, error) { return h.fit(ctx, 0) }

func (h HeldOut) check() error {
	switch {
	case h.Questions < 1 || h.Classes < 2 || h.Questions > 1 && h.Classes > 2:
		return errors.New("calibration takes one task with two or more classes, or several with two")
	case len(h.Truth)%h.Questions != 0 || len(h.Scores) != len(h.Truth)*Scores(h.Classes):
		return fmt.Errorf("there are %d scores for %d classes to predict", len(h.Scores), len(h.Truth))
	case len(h.Weights) != 0 && len(h.Weights) != len(h.Truth) && len(h.Weights) != len(h.Truth)/h.Questions:
		return fmt.Errorf("there are %d weights for %d rows", len(h.Weights), len(h.Truth)/h.Questions)
	case slices.ContainsFunc(h.Weights, func(w float64) bool { return w < 0 || notFinite(w) }):
		return errors.New("weights must be finite and not negative")
	}
	width := Scores(h.Classes)
	for at, class := range h.Truth {
		if int(class) >= h.Classes || class >= 0 && slices.ContainsFunc(h.Scores[at*width:][:width], notFinite) {
			return fmt.Errorf("row %d has a class out of range or a score that is not finite", at/h.Questions)
		}
	}
	return nil
}

func (h HeldOut) weight(at int) float64 {
	switch len(h.Weights) {
	case 0:
		return 1
	case len(h.Truth):
		return h.Weights[at]
	}
	return h.Weights[at/h.Questions]
}

func (h HeldOut) fit(ctx context.Context, offsets int) (Calibration, error) {
	if err := h.check(); err != nil {
		return nil, err
	}
	c, width := Identity(h.Questions, h.Classes), Scores(h.Classes)
	for q := range c {
		e := entropy{classes: h.Classes}
		for at := q; at < len(h.Truth); at += h.Questions {
			if h.Truth[at] >= 0 && h.weight(at) > 0 {
				e.rows = append(e.rows, row{h.Scores[at*width:][:width], int(h.Truth[at]), h.weight(at)})
			}
		}
		if len(e.rows) > 0 {
			c[q] = e.minimize(ctx, offsets)
		}
	}
	return c, ctx.Err()
}

type row struct {
	scores []float64
	class  int
	weight float64
}

// entropy is the cross-entropy of one question as a function of x, where
// Slope = exp(x[0]) / size, and the rest of x, if there is any, are the offsets.
type entropy struct {
	classes int
	rows    []row
	size    float64 // the scores' root mean square
	total   float64 // of the weights
}

// priorVariance is that of a weak Gaussian prior on x. It keeps the slope above 0
// for useless scores, and the offset finite for a class that never occurs.
const priorVariance = 25

func (e *entropy) minimize(ctx context.Context, offsets int) Question {
	squares := 0.0
	for _, r := range e.rows {
		e.total += r.weight
		for _, s := range r.scores {
			squares += r.weight * s * s / float64(len(r.scores))
		}
	}
	e.size = math.Sqrt(squares / e.total)
	if e.size < 1e-100 {
		e.size = 1
	}
	x := make([]float64, 1+offsets)
	var lastX []float64 // the optimiser asks for the loss, and then for the gradient at the same point
	lastGradient := make([]float64, len(x))
	loss := func(x []float64) float64 {
		lastX = slices.Clone(x)
		return e.at(lastGradient, x)
	}
	problem := optimize.Problem{
		Func: loss,
		Grad: func(gradient, x []float64) {
			if !slices.Equal(x, lastX) {
				loss(x)
			}
			copy(gradient, lastGradient)
		},
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	// An error is a cancellation, which the caller sees, or a line search that rounding
	// has stopped. The best point so far is the answer to that.
	result, _ := optimize.Minimize(problem, x, &optimize.Settings{GradientThreshold: 1e-6, MajorIterations: 200}, &optimize.LBFGS{})
	if result != nil {
		x = result.X
	}
	return e.question(x)
}

func (e *entropy) question(x []float64) Question {
	q := Question{Slope: math.Exp(x[0]) / e.size, Offsets: make([]float64, Scores(e.classes))}
	copy(q.Offsets, x[1:])
	return q
}

// at returns the mean cross-entropy with the prior's share, and writes its gradient.
func (e *entropy) at(gradient, x []float64) float64 {
	n, q, loss := float64(len(e.rows)), e.question(x), 0.0
	for j, value := range x {
		loss += value * value / (2 * priorVariance * n)
		gradient[j] = value / (priorVariance * n)
	}
	doubt := 1 / (n + 1)
	z, p := make([]float64, e.classes), make([]float64, e.classes)
	first := e.classes - len(q.Offsets)
	for _, r := range e.rows {
		for c, s := range r.scores {
			z[first+c] = q.Slope*s + q.Offsets[c]
		}
		share := r.weight / e.total
		loss += share * softmax(p, z)
		for c, s := range r.scores {
			target := doubt / float64(e.classes)
			if first+c == r.class {
				target += 1 - doubt
			}
			loss -= share * target * z[first+c]
			excess := share * (p[first+c] - target)
			gradient[0] += excess * q.Slope * s
			if len(x) > 1 {
				gradient[1+c] += excess
			}
		}
	}
	return loss
}
