package svm

import (
	"iter"
	"math"
	"slices"

	"lemango/gonative/calibrate"
)

// pairs yields the pairs of classes in the order of [Model.Machines].
func pairs(classes int) iter.Seq2[int, int] {
	return func(yield func(first, second int) bool) {
		for first := range classes {
			for second := first + 1; second < classes; second++ {
				if !yield(first, second) {
					return
				}
			}
		}
	}
}

// standing is how a class has done against others, for one row.
type standing struct {
	votes  int
	margin float64 // the least
}

// meet returns the standings of two classes after their machine's decision.
func meet(first, second standing, decision float64) (standing, standing) {
	won := 0
	if decision > 0 {
		won = 1
	}
	first.votes += won
	second.votes += 1 - won
	if decision < first.margin {
		first.margin = decision
	}
	if -decision < second.margin {
		second.margin = -decision
	}
	return first, second
}

// ballot collects what the machines say about some rows.
type ballot struct {
	classes, rows int
	standings     []standing // by class, then row
}

func newBallot(classes, rows int) *ballot {
	return &ballot{classes, rows, slices.Repeat([]standing{{margin: math.Inf(1)}}, classes*rows)}
}

// add counts one machine's decision value for each row.
func (b *ballot) add(first, second int, decisions []float64) {
	firsts, seconds := b.standings[first*b.rows:][:len(decisions)], b.standings[second*b.rows:][:len(decisions)]
	for row, decision := range decisions {
		firsts[row], seconds[row] = meet(firsts[row], seconds[row], decision)
	}
}

// result writes a row's scores as [ClassScores] does, and returns its class.
func (b *ballot) result(scores []float64, row int) int {
	winner := 0
	for class := range b.classes {
		if b.standings[class*b.rows+row].votes > b.standings[winner*b.rows+row].votes {
			winner = class
		}
	}
	if b.classes == 2 {
		both := [2]float64{0, b.standings[b.rows+row].margin}
		calibrate.Lift(both[:], winner)
		scores[0] = both[1]
		return winner
	}
	for class := range scores {
		scores[class] = b.standings[class*b.rows+row].margin
	}
	calibrate.Lift(scores, winner)
	return winner
}

// ClassScores turns a graph's decision values, one per pair of classes, into scores for package
// calibrate. It returns the place of the class with the most votes, the first of those that tie.
//
// A class's score is its least margin against any other, which is positive only if it beats them
// all. Where none does, the winner's is raised to the top. Of two classes, only the second has a score.
func ClassScores(scores, decisions []float64, classes int) int {
	b := newBallot(classes, 1)
	for first := range classes {
		own, others := b.standings[first], b.standings[first+1:]
		for second, decision := range decisions[:len(others)] {
			own, others[second] = meet(own, others[second], decision)
		}
		b.standings[first], decisions = own, decisions[len(others):]
	}
	return b.result(scores[:calibrate.Scores(classes)], 0)
}
