package gram

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/color"
	"lemango/gonative/internal/simd"
	"lemango/gonative/internal/tally"
)

// Join is the way in which two rows' counts of one colour add to the kernel.
type Join struct {
	op    simd.Op
	gaps  []float64
	steep bool
}

// Product multiplies the counts.
func Product() Join { return Join{op: simd.Product} }

// Minimum takes the smaller count.
func Minimum() Join { return Join{op: simd.Minimum} }

// Transport joins histograms of masses m and m' by m·m'·exp(−W), where W is the
// cost of moving one distribution onto the other and gaps holds the distance
// from each bin to the next.
//
// On a line, W = Σ gap_i·|F_i − F'_i| over the cumulative distributions. With
// E_i = exp(−gap_i·F_i), each factor exp(−gap_i·|F_i − F'_i|) equals
// min(E_i, E'_i)² / (E_i·E'_i). So each histogram keeps its E_i and m / Π E_i,
// and a pair costs a minimum and a product per bin. Only where the gaps are so
// wide that this would overflow does a pair take an exponential.
func Transport(gaps []float64) Join { return Join{gaps: gaps, steep: floats.Sum(gaps) > 200} }

// Folding returns how far a map may fold the features that are joined so.
func (j *Join) Folding() tally.Folding {
	if j.op == simd.Product && !j.transports() {
		return tally.Linear
	}
	return tally.Duplicates
}

// Scaled reports whether a row's scale applies. A minimum is taken of raw counts.
func (j *Join) Scaled() bool { return j.op != simd.Minimum }

// Of joins two single counts.
func (j *Join) Of(a, b float64) float64 {
	if j.op == simd.Minimum {
		return min(a, b)
	}
	return a * b
}

func (j *Join) transports() bool { return len(j.gaps) > 0 }

// width returns the number of values per colour.
func (j *Join) width() int { return len(j.gaps) + 1 }

// Self returns what a batch adds to the kernel of its row with itself.
func (j *Join) Self(c *color.Counts) (sum float64) {
	switch {
	case j.transports():
		for i := range c.Keys {
			mass := floats.Sum(c.Values[i*j.width():][:j.width()])
			sum += float64(c.Weight(i)) * mass * mass
		}
	case j.op == simd.Minimum:
		for i, x := range c.Values {
			sum += float64(c.Weight(i)) * x
		}
	default:
		for i, x := range c.Values {
			sum += float64(c.Weight(i)) * x * x
		}
	}
	return sum
}

// appendHistogram appends a value and a shape, as [Transport] describes them.
func (j *Join) appendHistogram(dst, histogram []float64) []float64 {
	mass, first := floats.Sum(histogram), len(dst)
	dst = append(dst, mass)
	var below float64
	for i, gap := range j.gaps {
		below += histogram[i]
		x := gap * (below / mass)
		if !j.steep {
			x = math.Exp(-x)
			dst[first] /= x
		}
		dst = append(dst, x)
	}
	return dst
}

// transport is simd.Scatter for histograms; own holds the shape of each span.
func (j *Join) transport(row []float64, spans []simd.Span, own []float64, c *columns) {
	bins := len(j.gaps)
	for i, s := range spans {
		a, shapes := own[i*bins:][:bins], c.shapes[int(s.Start)*bins:]
		rows, values := c.rows[s.Start:][:s.Len], c.values[s.Start:][:s.Len]
		if !j.steep {
			simd.Overlap(row, s.X, a, rows, values, shapes)
			continue
		}
		for p, other := range rows {
			row[other] += s.X * values[p] * math.Exp(-floats.Distance(a, shapes[p*bins:][:bins], 1))
		}
	}
}
