package feature

import (
	"cmp"
	"context"
	"math"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/gram"
	"lemango/gonative/internal/tally"
)

func init() { Register("PyramidMatch", NewPyramidMatch) }

// NewPyramidMatch returns the kernel with its default parameters.
func NewPyramidMatch() *PyramidMatch { return &PyramidMatch{Levels: 4, Dimensions: 6} }

// PyramidMatch is the kernel of Nikolentzos, Meladianos and Vazirgiannis (2017).
// A vertex has the coordinates of [algorithm.SpectralCoordinates], from 0 to 1.
// Level l counts the vertices by label in 2^l cells of each coordinate. With I_l
// the sum of the smaller of two graphs' counts, and L = Levels,
//
//	k = I_L + Σ_{l<L} 2^(l−L) · (I_l − I_{l+1}) = 2^(−L) · I_0 + Σ_{l>0} 2^(l−1−L) · I_l.
//
// So each count carries its level's weight, and they are joined by their minimum.
type PyramidMatch struct {
	Levels     int `json:"n_levels"`
	Dimensions int `json:"n_dimensions"`
}

// Check implements [Map].
func (m *PyramidMatch) Check() error {
	return cmp.Or(check.Within("n_levels", m.Levels, 0, 16), check.Within("n_dimensions", m.Dimensions, 1, 1000))
}

// Need implements [Needer].
func (*PyramidMatch) Need(needs *graph.Needs) { needs.EdgeLabels = false }

// Joining implements [Joiner].
func (m *PyramidMatch) Joining() Joining { return Joining{Counted: m, Join: gram.Minimum()} }

// Cost implements [Coster].
func (m *PyramidMatch) Cost(g *graph.Graph) (Cost, error) {
	work, bytes := algorithm.SpectrumCost(g, m.Dimensions)
	return Cost{work, bytes, "lower n_dimensions, or use WeisfeilerLeman"}.Limited("PyramidMatch")
}

// onBoundary lifts a coordinate, such as ½, that only rounding has put below a cell.
const onBoundary = 1e-7

// Counter implements [Map].
func (m *PyramidMatch) Counter() Counter {
	cells, weights := math.Ldexp(1, m.Levels), make([]float64, m.Levels+1)
	for l := range weights {
		weights[l] = math.Ldexp(1, max(l, 1)-1-m.Levels)
	}
	return tally.Trusted(func(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
		coordinates, err := algorithm.SpectralCoordinates(ctx, g, m.Dimensions)
		if err != nil {
			return err
		}
		for d, coordinate := range coordinates {
			for v, x := range coordinate {
				kind, cell := color.Join(g.Labels[v], uint64(d)), uint64(min(cells-1, (x+onBoundary)*cells))
				for l, weight := range weights {
					// A leading 1 tells the levels' cells apart.
					t.Add(color.Join(kind, 1<<l|cell>>(m.Levels-l)), weight, int32(v))
				}
			}
		}
		return t.Err()
	})
}
