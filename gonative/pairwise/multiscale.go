package pairwise

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/check"
)

func init() { Register("MultiscaleLaplacian", NewMultiscaleLaplacian) }

// NewMultiscaleLaplacian returns the kernel with its default parameters.
func NewMultiscaleLaplacian() *MultiscaleLaplacian {
	return &MultiscaleLaplacian{Levels: 3, Dimensions: 10, Landmarks: 50, Eta: 0.01, Gamma: 0.01}
}

// MultiscaleLaplacian is the kernel of Kondor and Pan (2016), with their low-rank
// approximation. Vertices start with the leading principal components of their one-hot
// labels and standardised attributes. On level l, the disc of radius l around a vertex
// becomes a [gaussian] of those features, and its overlaps with the level's landmarks
// give the vertex new ones, by Nyström's method. The kernel is the overlap of the two
// whole graphs' gaussians. Discs follow arcs; Laplacians ignore directions and weights.
//
// Two choices that the paper leaves to chance or to the numbering are fixed: which discs
// are the landmarks, and that a cut at Dimensions keeps equal eigenvalues together.
//
// With p components, a disc of k vertices takes time O(k³ + Landmarks·p³), and a pair of graphs O(p³).
type MultiscaleLaplacian struct {
	Levels     int     `json:"n_levels"`
	Dimensions int     `json:"n_dimensions"`
	Landmarks  int     `json:"n_landmarks"`
	Eta        float64 `json:"eta"`
	Gamma      float64 `json:"gamma"`

	Labels []uint64       `json:"fitted_labels,omitempty"` // those that have a column
	Nodes  graph.Standard `json:"fitted_nodes,omitzero"`
	Axes   [][]float64    `json:"fitted_axes,omitempty"` // the principal ones
	Scales []Scale        `json:"fitted_levels,omitempty"`
}

// Scale is what a [MultiscaleLaplacian] has learnt of one level.
type Scale struct {
	Landmarks []algorithm.Triangle `json:"landmarks"` // their covariances
	Axes      [][]float64          `json:"axes"`      // each gives a feature from the overlaps with them
}

// Check implements [Method].
func (m *MultiscaleLaplacian) Check() error {
	fits, axes := allOfLength(m.Axes, len(m.Labels)+m.Nodes.Dim()), m.Axes
	for _, scale := range m.Scales {
		fits = fits && allOfLength(scale.Landmarks, algorithm.TriangleSize(len(axes))) && allOfLength(scale.Axes, len(scale.Landmarks))
		axes = scale.Axes
	}
	if !fits {
		return errors.New("the fitted axes and landmarks do not fit together")
	}
	return cmp.Or(check.Within("n_levels", m.Levels, 0, 100), check.Within("n_dimensions", m.Dimensions, 1, 1000),
		check.Within("n_landmarks", m.Landmarks, 1, 1000), check.Positive("eta", m.Eta), check.Positive("gamma", m.Gamma), m.Nodes.Check())
}

func allOfLength[S ~[]float64](rows []S, length int) bool {
	return !slices.ContainsFunc(rows, func(row S) bool { return len(row) != length })
}

// Need implements [feature.Needer].
func (m *MultiscaleLaplacian) Need(needs *graph.Needs) {
	needs.EdgeLabels, needs.NodeAttributes = false, m.Nodes.Dim()
}

// Cost implements [feature.Coster].
func (m *MultiscaleLaplacian) Cost(g *graph.Graph) (feature.Cost, error) {
	p := float64(min(m.Dimensions, m.Landmarks))
	subgraph := func(k, arcs float64) float64 { return k*k*(k/6+p) + arcs + float64(m.Landmarks)*p*p*p/3 }
	work := subgraph(float64(g.N), 0)
	for radius := 1; radius <= m.Levels; radius++ {
		work += algorithm.SumOverDiscs(g, radius, (*algorithm.Twins).Separate, subgraph)
	}
	cost := feature.Cost{Work: work, Bytes: 4 * float64(g.N) * (float64(g.N) + p*p), Advice: "lower n_levels, or use WeisfeilerLeman"}
	return cost.Limited("MultiscaleLaplacian")
}

// Finite implements [Method].
func (*MultiscaleLaplacian) Finite() feature.Map { return nil }

// Summarize implements [Method].
func (m *MultiscaleLaplacian) Summarize(ctx context.Context, g *graph.Graph) (Summary, error) {
	l, features, dim := m.laplacians(), m.firstFeatures(g), len(m.Axes)
	for level, scale := range m.Scales {
		discs, err := l.discs(ctx, g, level+1, features)
		if err != nil {
			return nil, err
		}
		features, dim = l.features(ctx, discs, l.landmarks(scale, dim), scale.Axes), len(scale.Axes)
	}
	all := make([]int32, g.N)
	for v := range all {
		all[v] = int32(v)
	}
	whole, err := l.subgraph(ctx, g, all, features)
	return &whole, err
}

// Comparer implements [Method].
func (m *MultiscaleLaplacian) Comparer() func(context.Context, Summary, Summary) (float64, error) {
	l := m.laplacians()
	return func(_ context.Context, a, b Summary) (float64, error) {
		k := l.overlap(a.(*gaussian), b.(*gaussian))
		if math.IsNaN(k - k) {
			return 0, errIndefinite
		}
		return k, nil
	}
}

func (m *MultiscaleLaplacian) laplacians() *laplacians {
	return &laplacians{eta: m.Eta, gamma: m.Gamma}
}

// vertexRow writes a vertex's one-hot label and standardised attributes to row.
func (m *MultiscaleLaplacian) vertexRow(row []float64, g *graph.Graph, v int) {
	clear(row)
	if column := slices.Index(m.Labels, g.Labels[v]); column >= 0 {
		row[column] = 1
	}
	if m.Nodes.Dim() > 0 {
		m.Nodes.Apply(row[:len(m.Labels)], graph.Attributes{Dim: m.Nodes.Dim(), Data: g.NodeAttributes.Row(v)})
	}
}

func (m *MultiscaleLaplacian) firstFeatures(g *graph.Graph) graph.Attributes {
	features, row := graph.Attributes{Dim: len(m.Axes)}, make([]float64, len(m.Labels)+m.Nodes.Dim())
	for v := range g.N {
		m.vertexRow(row, g, v)
		features.Data = appendProducts(features.Data, m.Axes, row)
	}
	return features
}

func appendProducts(to []float64, axes [][]float64, row []float64) []float64 {
	for _, axis := range axes {
		to = append(to, floats.Dot(axis, row))
	}
	return to
}

// discs returns the gaussian of each vertex's disc.
func (l *laplacians) discs(ctx context.Context, g *graph.Graph, radius int, features graph.Attributes) (discs []gaussian, err error) {
	var disc algorithm.Search
	discs = make([]gaussian, g.N)
	var whole *gaussian // once a disc has been the whole graph
	for v := 0; v < g.N && err == nil; v++ {
		disc.From(g, v, radius)
		if len(disc.Order) == g.N && whole != nil {
			discs[v] = *whole
			continue
		}
		discs[v], err = l.subgraph(ctx, g, disc.Order, features)
		if len(disc.Order) == g.N {
			whole = &discs[v]
		}
	}
	return discs, err
}

func (l *laplacians) landmarks(scale Scale, dim int) []gaussian {
	landmarks := make([]gaussian, len(scale.Landmarks))
	for i, covariance := range scale.Landmarks {
		landmarks[i] = l.gaussianOf(dim, covariance)
	}
	return landmarks
}

// features returns a row for each disc: the products of the axes with its overlaps with the landmarks.
func (l *laplacians) features(ctx context.Context, discs, landmarks []gaussian, axes [][]float64) graph.Attributes {
	features := graph.Attributes{Dim: len(axes), Data: make([]float64, 0, len(discs)*len(axes))}
	overlaps := make([]float64, len(landmarks))
	for v := range discs {
		repeats := v > 0 && slices.Equal(discs[v].covariance, discs[v-1].covariance)
		for i := 0; i < len(landmarks) && !repeats && ctx.Err() == nil; i++ {
			overlaps[i] = l.overlap(&discs[v], &landmarks[i])
		}
		features.Data = appendProducts(features.Data, axes, overlaps)
	}
	return features
}
