package calibrate_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"lemango/gonative/calibrate"
)

// drawn returns scores of the given size, with classes drawn from the probabilities of truth.
func drawn(truth calibrate.Calibration, classes, n int, size float64) calibrate.HeldOut {
	random, h := rand.New(rand.NewPCG(1, 2)), calibrate.HeldOut{Questions: len(truth), Classes: classes}
	for at := range n * len(truth) {
		q, noisy := truth[at%len(truth)], make([]float64, classes)
		for c, offset := range q.Offsets {
			score := size * random.NormFloat64()
			h.Scores = append(h.Scores, score)
			noisy[classes-len(q.Offsets)+c] = q.Slope*score + offset
		}
		for c := range noisy { // the largest z after Gumbel noise is a draw from softmax(z)
			noisy[c] -= math.Log(random.ExpFloat64())
		}
		h.Truth = append(h.Truth, int32(slices.Index(noisy, slices.Max(noisy))))
	}
	return h
}

func TestFitFindsTheTrueProbabilities(t *testing.T) {
	for name, test := range map[string]struct {
		truth   calibrate.Calibration
		classes int
		size    float64
	}{
		"two classes":   {calibrate.Calibration{{Slope: 3, Offsets: []float64{-4}}}, 2, 1},
		"tiny scores":   {calibrate.Calibration{{Slope: 2e6, Offsets: []float64{1}}}, 2, 1e-6},
		"four classes":  {calibrate.Calibration{{Slope: 0.02, Offsets: []float64{1, 0, -2, 1}}}, 4, 100},
		"several tasks": {calibrate.Calibration{{Slope: 1, Offsets: []float64{2}}, {Slope: 5, Offsets: []float64{0}}}, 2, 1},
	} {
		h := drawn(test.truth, test.classes, 10000, test.size)
		h.Truth[0], h.Scores[0] = -1, math.NaN()
		c, err := calibrate.Fit(t.Context(), h)
		if err != nil || c.Check(h.Questions, h.Classes) != nil {
			t.Fatal(name, c, err)
		}
		h.Scores[0] = 0
		got, _ := c.Apply(h.Scores)
		want, _ := test.truth.Apply(h.Scores)
		for i, p := range want.Probabilities {
			if math.Abs(got.Probabilities[i]-p) > 0.04 {
				t.Fatalf("%s: %v gives %g, not %g", name, c, got.Probabilities[i], p)
			}
		}
	}
}

func TestWeightsMoveTheOdds(t *testing.T) {
	h := drawn(calibrate.Calibration{{Slope: 2, Offsets: []float64{0}}}, 2, 10000, 1)
	for _, class := range h.Truth {
		h.Weights = append(h.Weights, math.Exp(float64(class)))
	}
	if c, err := calibrate.Fit(t.Context(), h); err != nil || math.Abs(c[0].Offsets[0]-1) > 0.1 {
		t.Error(c, err)
	}
}

func TestSlopesKeepEveryDecision(t *testing.T) {
	for name, truth := range map[string][]int32{"perfect": {0, 1, 1}, "reversed": {1, 0, 0}, "unknown": {-1, -1, -1}} {
		c, err := calibrate.FitSlopes(t.Context(), calibrate.HeldOut{Questions: 1, Classes: 2, Scores: []float64{-1, 1, 2}, Truth: truth})
		if err != nil || c.Check(1, 2) != nil {
			t.Fatal(name, c, err)
		}
		a, _ := c.Apply([]float64{-1, -1e-300, 0, math.SmallestNonzeroFloat64, 1})
		if !slices.Equal(a.Classes, []int32{0, 0, 0, 1, 1}) || a.Probabilities[0] > 0.95 {
			t.Errorf("%s: %v", name, a)
		}
		for i, class := range a.Classes {
			if yes := class == 1; yes != (a.Decisions[i] > 0) || yes != (a.Probabilities[2*i+1] > a.Probabilities[2*i]) {
				t.Errorf("%s: the answers for row %d disagree: %v", name, i, a)
			}
		}
	}
}

func TestBadScoresAreRefused(t *testing.T) {
	for _, scores := range [][]float64{{1, 2}, {1, math.NaN(), 3}} {
		if _, err := calibrate.Identity(1, 3).Apply(scores); err == nil {
			t.Errorf("%v was applied", scores)
		}
		if _, err := calibrate.Fit(t.Context(), calibrate.HeldOut{Questions: 1, Classes: 3, Scores: scores, Truth: []int32{0}}); err == nil {
			t.Errorf("%v was fitted", scores)
		}
	}
}
