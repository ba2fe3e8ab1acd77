package dataset

import (
	"math"
	"testing"
)

func TestRowsAreWrittenAsTUFilesHaveThem(t *testing.T) {
	if got := string(IntegerRows([]int64{1, -20, math.MaxInt64, 0}, 2)); got != "1, -20\n9223372036854775807, 0\n" {
		t.Errorf("got %q", got)
	}
	if got := string(RealRows([]float64{1, 0.1, 1e-300, math.NaN()}, 1)); got != "1.0\n0.1\n1e-300\nNaN\n" {
		t.Errorf("got %q", got)
	}
}
