package pairwise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/refine"
	"lemango/gonative/run"
)

// A [MultiscaleLaplacian] learns from graphs of about so many vertices in all, and from so many labels and attributes.
const (
	sampledVertices = 10_000
	maxLabels       = 100
	maxAttributes   = 1000
)

// Fit implements [feature.Fitter].
func (m *MultiscaleLaplacian) Fit(ctx context.Context, all *graph.Source) error {
	m.Nodes, m.Scales = graph.Standardize(all.NodeAttributes), nil
	if m.Nodes.Dim() > maxAttributes {
		return fmt.Errorf("MultiscaleLaplacian takes up to %d vertex attributes, not %d; reduce them first", maxAttributes, m.Nodes.Dim())
	}
	if err := (graph.Needs{NodeAttributes: m.Nodes.Dim()}).Check(all.Collection); err != nil {
		return err
	}
	sample, err := m.sample(ctx, all)
	if err != nil {
		return err
	}
	src, err := graph.NewSource(ctx, all.Take(sample), all.Labeling)
	if err == nil {
		err = m.fitAxes(ctx, src)
	}
	if err == nil {
		err = m.fitScales(ctx, src)
	}
	if about, ok := errors.AsType[*graph.Error](err); ok {
		about.Graph = sample[about.Graph]
	}
	return err
}

// sample refuses graphs that cost too much, and picks those to learn from by a hash of their content.
func (m *MultiscaleLaplacian) sample(ctx context.Context, src *graph.Source) (sample []int, err error) {
	hashes := make([]uint64, src.Len())
	err = src.Each(ctx, func() func(int, *graph.Graph) error {
		var r refine.Vertices
		return func(i int, g *graph.Graph) error {
			r.Start(g)
			for at, x := range g.NodeAttributes.Data {
				v := at / g.NodeAttributes.Dim
				r.Colors[v] = color.Join(r.Colors[v], color.Real(x))
			}
			for range 8 {
				r.Step()
			}
			hashes[i] = color.Sum(r.Colors)
			_, err := m.Cost(g)
			return err
		}
	})
	for i := range hashes {
		sample = append(sample, i)
	}
	slices.SortFunc(sample, func(i, j int) int { return cmp.Compare(hashes[i], hashes[j]) })
	taken, vertices := 0, 0
	for ; taken < len(sample) && vertices < sampledVertices; taken++ {
		n, _ := src.Size(sample[taken])
		vertices += n
	}
	return sample[:taken], err
}

// leading returns the eigenpairs that are kept of a matrix.
func (m *MultiscaleLaplacian) leading(n int, entry func(i, j int) float64) ([]algorithm.Eigenpair, error) {
	pairs, err := algorithm.Eigenpairs(n, entry)
	return pairs[:min(algorithm.EndOfTie(pairs, m.Dimensions-1), algorithm.Rank(pairs))], err
}

// fitAxes finds the commonest labels, and the principal axes of the vertices' rows.
func (m *MultiscaleLaplacian) fitAxes(ctx context.Context, src *graph.Source) error {
	load, counts := src.Loader(), map[uint64]int{}
	for i := range src.Len() {
		for _, label := range load(i).Labels {
			counts[label]++
		}
	}
	m.Labels = slices.SortedFunc(maps.Keys(counts), func(a, b uint64) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	m.Labels = m.Labels[:min(len(m.Labels), maxLabels)]
	row := make([]float64, len(m.Labels)+m.Nodes.Dim())
	moments := make(algorithm.Triangle, algorithm.TriangleSize(len(row)))
	for i := 0; i < src.Len() && ctx.Err() == nil; i++ {
		g := load(i)
		for v := range g.N {
			m.vertexRow(row, g, v)
			for d, x := range row {
				if x != 0 {
					floats.AddScaled(moments.Row(d), x, row[:d+1])
				}
			}
		}
	}
	pairs, err := m.leading(len(row), func(i, j int) float64 { return moments.Row(i)[j] })
	m.Axes = nil
	for _, pair := range pairs {
		m.Axes = append(m.Axes, pair.Vector)
	}
	return cmp.Or(err, ctx.Err())
}

// fitScales takes all vertices through one level after another.
func (m *MultiscaleLaplacian) fitScales(ctx context.Context, src *graph.Source) error {
	discs, axes := make([][]gaussian, src.Len()), m.Axes
	featuresOf := func(_ *laplacians, _ int, g *graph.Graph) graph.Attributes { return m.firstFeatures(g) }
	for radius := 1; radius <= m.Levels; radius++ {
		bytes := 16 * float64(src.NodeStart[src.Len()]) * float64(algorithm.TriangleSize(len(axes)))
		if err := run.Reserve(ctx, bytes, "a covariance per vertex", "lower n_dimensions"); err != nil {
			return err
		}
		err := src.Each(ctx, func() func(int, *graph.Graph) error {
			l := m.laplacians()
			return func(i int, g *graph.Graph) (err error) {
				discs[i], err = l.discs(ctx, g, radius, featuresOf(l, i, g))
				return err
			}
		})
		if err != nil {
			return err
		}
		landmarks := quantiles(slices.Concat(discs...), direction(axes), m.Landmarks)
		scale, err := m.newScale(landmarks)
		if err != nil {
			return err
		}
		m.Scales, axes = append(m.Scales, scale), scale.Axes
		featuresOf = func(l *laplacians, i int, _ *graph.Graph) graph.Attributes {
			return l.features(ctx, discs[i], landmarks, scale.Axes)
		}
	}
	return nil
}

// direction returns the features of a fixed, random row. It turns with the axes, so
// that the variance along it does not depend on their signs or on a choice among them.
func direction(axes [][]float64) []float64 {
	var row []float64
	for i := 0; len(axes) > 0 && i < len(axes[0]); i++ {
		row = append(row, color.Normal(color.Mix(uint64(i))))
	}
	return appendProducts(nil, axes, row)
}

// quantiles returns up to count evenly spaced discs, in order of their variance along a direction.
func quantiles(discs []gaussian, direction []float64, count int) []gaussian {
	variances, order := make([]float64, len(discs)), make([]int, len(discs))
	for i, disc := range discs {
		order[i] = i
		for d, x := range direction {
			row := disc.covariance.Row(d)
			variances[i] += x * (2*floats.Dot(row[:d], direction[:d]) + row[d]*x)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(variances[i], variances[j]) })
	chosen := make([]gaussian, min(count, len(discs)))
	for i := range chosen {
		chosen[i] = discs[order[(2*i+1)*len(discs)/(2*len(chosen))]]
	}
	return chosen
}

// newScale is Nyström's method: an eigenvector u of the landmarks' kernel, of eigenvalue λ, gives the axis u/√λ.
func (m *MultiscaleLaplacian) newScale(landmarks []gaussian) (scale Scale, err error) {
	l := m.laplacians()
	pairs, err := m.leading(len(landmarks), func(i, j int) float64 { return l.overlap(&landmarks[i], &landmarks[j]) })
	for _, pair := range pairs {
		floats.Scale(1/math.Sqrt(pair.Magnitude), pair.Vector)
		scale.Axes = append(scale.Axes, pair.Vector)
	}
	for _, landmark := range landmarks {
		scale.Landmarks = append(scale.Landmarks, landmark.covariance)
	}
	return scale, err
}
