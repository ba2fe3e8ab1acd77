package graph

import (
	"errors"
	"math"
	"slices"
)

// Standard is the mean and standard deviation of each column of some attributes.
type Standard struct {
	Mean      []float64 `json:"mean"`
	Deviation []float64 `json:"deviation"` // 1 for a constant column
}

// Standardize measures a, skipping absent rows. The result is empty if all are.
func Standardize(a Attributes) Standard {
	return standardize(a, func(int) float64 { return 1 })
}

// StandardizeEdges measures the edge attributes per arc, so that an undirected
// edge counts as much as the two opposite arcs that it equals.
func (c *Collection) StandardizeEdges() Standard {
	arcs := make([]float64, len(c.From))
	for i := range c.Len() {
		for e := c.EdgeStart[i]; e < c.EdgeStart[i+1]; e++ {
			arcs[e] = 2
			if c.From[e] == c.To[e] || len(c.Directed) > 0 && c.Directed[i] {
				arcs[e] = 1
			}
		}
	}
	return standardize(c.EdgeAttributes, func(e int) float64 { return arcs[e] })
}

// standardize uses West's weighted update, on columns scaled into [-1, 1] so
// that no square overflows.
func standardize(a Attributes, weight func(row int) float64) Standard {
	mean, squares, scale := make([]float64, a.Dim), make([]float64, a.Dim), make([]float64, a.Dim)
	for i, x := range a.Data {
		if math.Abs(x) > scale[i%a.Dim] {
			scale[i%a.Dim] = math.Abs(x)
		}
	}
	var total float64
	for i := 0; i*a.Dim < len(a.Data); i++ {
		if math.IsNaN(a.Row(i)[0]) {
			continue
		}
		w := weight(i)
		total += w
		for d, x := range a.Row(i) {
			if scale[d] > 0 {
				step := x/scale[d] - mean[d]
				mean[d] += step * (w / total)
				squares[d] += w * step * (x/scale[d] - mean[d])
			}
		}
	}
	if total == 0 {
		return Standard{}
	}
	for d := range mean {
		mean[d] *= scale[d]
		squares[d] = math.Sqrt(squares[d]/total) * scale[d]
		if squares[d] <= 1e-14*scale[d] {
			squares[d] = 1
		}
	}
	return Standard{mean, squares}
}

// Dim returns the number of columns.
func (s Standard) Dim() int { return len(s.Mean) }

// Apply appends the standardised rows of a to dst.
func (s Standard) Apply(dst []float64, a Attributes) []float64 {
	for i := 0; s.Dim() > 0 && i*a.Dim < len(a.Data); i++ {
		for d, x := range a.Row(i) {
			dst = append(dst, (x-s.Mean[d])/s.Deviation[d])
		}
	}
	return dst
}

// Check reports a Standard that [Standardize] cannot have made.
func (s Standard) Check() error {
	if len(s.Mean) != len(s.Deviation) || slices.ContainsFunc(s.Deviation, func(d float64) bool { return d <= 0 }) {
		return errors.New("each fitted mean needs a positive deviation")
	}
	return nil
}
