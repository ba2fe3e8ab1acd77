package feature

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

func init() { Embeddings.Add("MeanEmbedding", func() Embedding { return NewMeanEmbedding() }) }

// NewMeanEmbedding returns the kernel with its default parameters.
func NewMeanEmbedding() *MeanEmbedding {
	return &MeanEmbedding{VertexVectors: VertexVectors{Rounds: 2, Attributes: true}, Gamma: 1, Features: 1024}
}

// MeanEmbedding estimates the mean, over all pairs of a vertex x of one graph and
// a vertex y of the other, of exp(−Gamma·‖x − y‖²/Variance) on their [VertexVectors].
//
// A graph's vector is the mean of its vertices' random Fourier features (Rahimi and
// Recht, 2007): the cosine and the sine of their products with Gaussian directions.
// It takes time O(n·Features) for each label, attribute and round of the graph.
type MeanEmbedding struct {
	VertexVectors
	Gamma    float64 `json:"gamma"`
	Features int     `json:"n_features"`

	// Variance is the sum of the columns' variances over the fitted vertices, or 1 if that is 0.
	Variance float64 `json:"fitted_variance,omitempty"`
}

// Check implements [Embedding].
func (m *MeanEmbedding) Check() error {
	return cmp.Or(m.check(), check.Positive("gamma", m.Gamma), check.Within("n_features", m.Features, 1, 1<<20),
		check.Positive("the fitted variance", cmp.Or(m.Variance, 1)))
}

// Fit implements [Fitter]. It sums on one thread, so that the order is fixed.
func (m *MeanEmbedding) Fit(ctx context.Context, src *graph.Source) error {
	m.standardize(src)
	var needs graph.Needs
	m.Need(&needs)
	if err := needs.Check(src.Collection); err != nil {
		return err
	}
	width := labelColumns + m.Nodes.Dim() + structureColumns
	sums, squares, vectors := make([]float64, (m.Rounds+1)*width), 0.0, vectorSource{VertexVectors: &m.VertexVectors}
	err := src.Each(run.WithWorkers(ctx, 1), func() func(int, *graph.Graph) error {
		return func(_ int, g *graph.Graph) error {
			return vectors.eachBlock(ctx, g, func(b vectorBlock) {
				squares += floats.Dot(b.values.Data, b.values.Data)
				for v := range g.N {
					for c, x := range b.values.Row(v) {
						sums[b.round*width+b.columns[c]] += x
					}
				}
			})
		}
	})
	n := float64(src.NodeStart[src.Len()])
	m.Variance = squares/n - floats.Dot(sums, sums)/(n*n)
	if !(m.Variance > 1e-10*squares/n) {
		m.Variance = 1
	}
	return err
}

// Dim implements [Embedding].
func (m *MeanEmbedding) Dim() int { return m.Features }

func (m *MeanEmbedding) directions() int { return (m.Features + 1) / 2 }

// Cost implements [Coster].
func (m *MeanEmbedding) Cost(g *graph.Graph) (Cost, error) { return m.cost(g, m.directions()), nil }

// Embedder implements [Embedding].
func (m *MeanEmbedding) Embedder() Embedder {
	turns := math.Sqrt(2*m.Gamma/cmp.Or(m.Variance, 1)) / (2 * math.Pi)
	return &meanEmbedder{features: m.Features, projector: newProjector(&m.VertexVectors, m.directions(), turns)}
}

type meanEmbedder struct {
	features  int
	projector *projector
	turns     simd.Matrix
	waves     []float64
}

// write sets out to the features of the vertices lo to hi-1, summed and divided by the graph's size.
func (e *meanEmbedder) write(out []float64, lo, hi int) {
	half := e.turns.Cols
	waves := run.Zeros(&e.waves, 2*half)
	for v := lo; v < hi; v++ {
		simd.AddWaves(waves[:half], waves[half:], e.turns.Row(v))
	}
	if e.features%2 == 1 { // cos a + sin a alone also has the Gaussian as its mean product
		waves[half-1] = (waves[half-1] + waves[2*half-1]) / math.Sqrt2
	}
	floats.ScaleTo(out, math.Sqrt(2/float64(e.features))/float64(max(1, e.turns.Rows)), waves[:e.features])
}

func (e *meanEmbedder) Embed(ctx context.Context, g *graph.Graph, out []float64) (err error) {
	if e.turns, err = e.projector.project(ctx, g); err == nil {
		e.write(out, 0, g.N)
	}
	return err
}

func (e *meanEmbedder) Trace(visit func(column int, part float64, at []int32)) {
	own := make([]float64, e.features)
	for v := range e.turns.Rows {
		e.write(own, v, v+1)
		at := []int32{int32(v)}
		for column, part := range own {
			visit(column, part, at)
		}
	}
}
