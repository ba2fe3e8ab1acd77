package feature

import (
	"cmp"
	"context"
	"math"

	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/simd"
)

func init() { Embeddings.Add("SlicedWasserstein", func() Embedding { return NewSlicedWasserstein() }) }

// NewSlicedWasserstein returns the kernel with its default parameters.
func NewSlicedWasserstein() *SlicedWasserstein {
	return &SlicedWasserstein{VertexVectors: VertexVectors{Rounds: 2, Attributes: true}, Projections: 64, Quantiles: 16}
}

// SlicedWasserstein projects a graph's [VertexVectors] onto standard normal
// directions, and takes the quantiles (q + ½)/Quantiles along each, divided by the
// root of their total number. A quantile is the projection of one vertex; an empty
// graph has zeros.
//
// Along a line, optimal transport pairs equal quantiles. So the squared distance
// between two graphs estimates the sliced 2-Wasserstein distance, squared, times
// the vectors' dimension (Rabin et al., 2011). Sorting takes time O(n log² n · Projections).
type SlicedWasserstein struct {
	VertexVectors
	Projections int `json:"n_projections"`
	Quantiles   int `json:"n_quantiles"`
}

// Check implements [Embedding].
func (m *SlicedWasserstein) Check() error {
	return cmp.Or(m.check(), check.Within("n_projections", m.Projections, 1, 1<<14), check.Within("n_quantiles", m.Quantiles, 1, 1<<10))
}

// Fit implements [Fitter].
func (m *SlicedWasserstein) Fit(_ context.Context, src *graph.Source) error {
	m.standardize(src)
	return nil
}

// Dim implements [Embedding].
func (m *SlicedWasserstein) Dim() int { return m.Projections * m.Quantiles }

// Cost implements [Coster].
func (m *SlicedWasserstein) Cost(g *graph.Graph) (Cost, error) { return m.cost(g, m.Projections), nil }

// Embedder implements [Embedding].
func (m *SlicedWasserstein) Embedder() Embedder {
	return &slicer{quantiles: m.Quantiles, projector: newProjector(&m.VertexVectors, m.Projections, 1/math.Sqrt(float64(m.Dim())))}
}

type slicer struct {
	quantiles         int
	projector         *projector
	projected, sorted simd.Matrix
}

// quantile returns number q along each direction.
func (s *slicer) quantile(q int) []float32 {
	return s.sorted.Row((2*q + 1) * s.sorted.Rows / (2 * s.quantiles))
}

func (s *slicer) Embed(ctx context.Context, g *graph.Graph, out []float64) (err error) {
	if s.projected, err = s.projector.project(ctx, g); err != nil {
		return err
	}
	s.sorted = simd.NewMatrix(append(s.sorted.Data[:0], s.projected.Data...), g.N, s.projected.Cols)
	simd.SortColumns(s.sorted)
	clear(out)
	for q := 0; q < s.quantiles && g.N > 0; q++ {
		for j, x := range s.quantile(q) {
			out[q*s.sorted.Cols+j] = float64(x)
		}
	}
	return nil
}

// Trace gives a quantile to the vertices that lie there.
func (s *slicer) Trace(visit func(column int, part float64, at []int32)) {
	var at []int32
	for q := 0; q < s.quantiles && s.sorted.Rows > 0; q++ {
		for j, x := range s.quantile(q) {
			at = at[:0]
			for v := range s.projected.Rows {
				if s.projected.Row(v)[j] == x {
					at = append(at, int32(v))
				}
			}
			visit(q*s.sorted.Cols+j, float64(x), at)
		}
	}
}
