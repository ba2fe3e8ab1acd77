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

// ballot collects what the machines say about some rows.
type ballot struct {
	classes, rows int
	// By class, then row: the pairs that the class has won, and its least margin in any pair.
	votes   []int32
	margins []float64
}

func newBallot(classes, rows int) *ballot {
	return &ballot{classes, rows, make([]int32, classes*rows), slices.Repeat([]float64{math.Inf(1)}, classes*rows)}
}

// add counts one machine's decision value for each row.
func (b *ballot) add(first, second int, decisions []float64) {
	firstVotes, secondVotes := b.votes[first*b.rows:][:len(decisions)], b.votes[second*b.rows:][:len(decisions)]
	firstMargins, secondMargins := b.margins[first*b.rows:][:len(decisions)], b.margins[second*b.rows:][:len(decisions)]
	for row, decision := range decisions {
		won := int32(0)
		if decision > 0 {
			won = 1
		}
		firstVotes[row] += won
		secondVotes[row] += 1 - won
		if decision < firstMargins[row] {
			firstMargins[row] = decision
		}
		if -decision < secondMargins[row] {
			secondMargins[row] = -decision
		}
	}
}

// result writes a row's scores as [ClassScores] does, and returns its class.
func (b *ballot) result(scores []float64, row int) int {
	winner := 0
	for class := range b.classes {
		if b.votes[class*b.rows+row] > b.votes[winner*b.rows+row] {
			winner = class
		}
	}
	if b.classes == 2 {
		both := [2]float64{0, b.margins[b.rows+row]}
		calibrate.Lift(both[:], winner)
		scores[0] = both[1]
		return winner
	}
	for class := range scores {
		scores[class] = b.margins[class*b.rows+row]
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
	for first, second := range pairs(classes) {
		b.add(first, second, decisions[:1])
		decisions = decisions[1:]
	}
	return b.result(scores[:calibrate.Scores(classes)], 0)
}
