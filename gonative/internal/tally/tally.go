// Package tally adds up the features that a map finds in one graph.
//
// A map writes to a [Tally], which is safe whatever it is given. Behind it is a
// [Sheet], which the consumer makes and reads. The maps whose colours saved
// files depend on write to the sheet directly, through [Trusted].
package tally

import (
	"context"
	"fmt"
	"math"

	"lemango/gonative/color"
	"lemango/gonative/graph"
)

// Counter adds the features of g to t. It leaves g unchanged.
type Counter func(ctx context.Context, g *graph.Graph, t *Tally) error

// Tally receives the features of one graph.
type Tally struct{ sheet *Sheet }

// Add counts a feature so many times. The key is any number that names the
// feature, such as a colour or a small integer. The vertices at are those that
// form it, among which explanations divide it; without any, they take all.
func (t *Tally) Add(key uint64, count float64, at ...int32) {
	s := t.sheet
	if !(count >= 0 && count <= math.MaxFloat64) {
		s.fail(fmt.Errorf("a feature was counted %v times", count))
		return
	}
	for _, v := range at {
		if v < 0 || int(v) >= s.vertices {
			s.fail(fmt.Errorf("a feature was counted at vertex %d of %d", v, s.vertices))
			return
		}
	}
	if count > 0 {
		s.Add(color.Join(key, uint64(s.round)), count, at...)
	}
}

// NextRound begins the next round of refinement, whose features differ from
// all earlier ones even where their keys are equal. It returns [Tally.Err].
func (t *Tally) NextRound() error { return t.sheet.Round(t.sheet.round + 1) }

// Divide divides all of the graph's features by a positive number, as to turn
// counts into frequencies. Tanimoto and OptimalAssignment see the counts before that.
func (t *Tally) Divide(by float64) {
	if !(by > 0 && by <= math.MaxFloat64) {
		t.sheet.fail(fmt.Errorf("the features were divided by %v", by))
	}
	t.sheet.DivideKernel(by * by)
}

// Err reports cancellation, a lack of memory or a wrong call. Long loops should
// ask now and then, and end on an error; it is reported in any case.
func (t *Tally) Err() error { return t.sheet.Err() }

// Trusted returns a counter that writes to the sheet itself. It must keep the
// promises that [Tally.Add] keeps for others: each key is a mixed colour, and
// occurs in one round only.
func Trusted(count func(ctx context.Context, g *graph.Graph, s *Sheet) error) Counter {
	return func(ctx context.Context, g *graph.Graph, t *Tally) error { return count(ctx, g, t.sheet) }
}
