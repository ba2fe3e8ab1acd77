// Package calibrate turns any classifier's scores into probabilities.
//
// A classifier answers one or several questions. A question with k > 2 classes has a
// score s_c per class; one with two classes has a single score, for the second. Then
//
//	z_c = Slope·s_c + Offsets_c,   p = softmax(z),
//
// where the first of two classes has z = 0. Decision values, probabilities and
// predicted classes all come from z, so they agree.
package calibrate

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Question calibrates one choice among classes.
type Question struct {
	Slope   float64   `json:"slope"`   // positive
	Offsets []float64 `json:"offsets"` // one per score
}

// Calibration has one question with any number of classes, or several with two each.
type Calibration []Question

// Identity returns the calibration of scores that are log-odds already.
func Identity(questions, classes int) Calibration {
	c := make(Calibration, questions)
	for q := range c {
		c[q] = Question{Slope: 1, Offsets: make([]float64, Scores(classes))}
	}
	return c
}

// Scores returns the number of scores for a question with so many classes.
func Scores(classes int) int {
	if classes == 2 {
		return 1
	}
	return classes
}

// Check reports whether c is valid for so many questions, each with so many classes.
func (c Calibration) Check(questions, classes int) error {
	if len(c) != questions || questions < 1 || classes < 2 || questions > 1 && classes > 2 {
		return fmt.Errorf("a calibration of %d tasks does not suit %d tasks with %d classes", len(c), questions, classes)
	}
	for _, q := range c {
		if !(q.Slope > 0) || notFinite(q.Slope) || len(q.Offsets) != Scores(classes) || slices.ContainsFunc(q.Offsets, notFinite) {
			return errors.New("a calibration needs a positive slope and a finite offset for each score")
		}
	}
	return nil
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

// Answers holds a row per graph of each kind of answer.
type Answers struct {
	// Decisions has z, in the shape of the scores.
	Decisions []float64 `json:"decisions"`
	// Probabilities has a column per class or, with several questions, that of each one's second class.
	Probabilities []float64 `json:"probabilities"`
	// Classes has the most probable class of each question, from 0, and the first of any that tie.
	Classes []int32 `json:"classes"`
}

// Apply answers for rows of scores, in which the questions stand side by side.
// The calibration must have passed [Calibration.Check].
func (c Calibration) Apply(scores []float64) (Answers, error) {
	width := len(c[0].Offsets)
	if len(scores)%(width*len(c)) != 0 {
		return Answers{}, fmt.Errorf("%d scores are not rows of %d", len(scores), width*len(c))
	}
	if at := slices.IndexFunc(scores, notFinite); at >= 0 {
		return Answers{}, fmt.Errorf("the score of graph %d is %v", at/(width*len(c)), scores[at])
	}
	a := Answers{
		Decisions:     make([]float64, 0, len(scores)),
		Probabilities: make([]float64, 0, len(scores)),
		Classes:       make([]int32, 0, len(scores)/width),
	}
	z, p := make([]float64, max(2, width)), make([]float64, max(2, width))
	for at := range len(scores) / width {
		c[at%len(c)].logits(z, scores[at*width:][:width])
		class := slices.Index(z, slices.Max(z))
		softmax(p, z)
		Lift(p, class)
		a.Classes = append(a.Classes, int32(class))
		a.Decisions = append(a.Decisions, z[len(z)-width:]...)
		if len(c) > 1 {
			a.Probabilities = append(a.Probabilities, p[1])
		} else {
			a.Probabilities = append(a.Probabilities, p...)
		}
	}
	return a, nil
}

// logits writes z for every class. Without offsets, the best score stays the best despite rounding.
func (q Question) logits(z, scores []float64) {
	first := len(z) - len(scores)
	z[0] = 0
	copy(z[first:], scores)
	best := slices.Index(z, slices.Max(z))
	shifted := false
	for c, s := range scores {
		z[first+c] = q.Slope*s + q.Offsets[c]
		shifted = shifted || q.Offsets[c] != 0
	}
	if !shifted {
		Lift(z, best)
	}
}

// Lift raises values[best], if need be, by as little as makes it the first of the largest.
func Lift(values []float64, best int) {
	if most := slices.Max(values); slices.Index(values, most) != best {
		values[best] = math.Nextafter(most, math.Inf(1))
	}
}

// softmax writes exp(z) / Σ exp(z) to p, and returns log Σ exp(z).
func softmax(p, z []float64) float64 {
	most, sum := slices.Max(z), 0.0
	for c := range z {
		p[c] = math.Exp(z[c] - most)
		sum += p[c]
	}
	for c := range p {
		p[c] /= sum
	}
	return most + math.Log(sum)
}
