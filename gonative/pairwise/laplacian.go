package pairwise

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/run"
)

// gaussian is a subgraph as the feature space Laplacian graph kernel sees it (Kondor and
// Pan, 2016): a normal distribution of mean 0. With the subgraph's Laplacian L and a
// row of U for each of its vertices, the covariance is S = Uᵀ(L + ηI)⁻¹U + γI.
type gaussian struct {
	dim        int
	covariance algorithm.Triangle
	logRoot    float64 // log |S|^½
}

func (s *gaussian) Bytes() int { return 40 + 8*len(s.covariance) }

var errIndefinite = errors.New("rounding has spoilt a covariance; raise eta and gamma")

// laplacians holds the scratch memory for gaussians, and serves one goroutine.
type laplacians struct {
	eta, gamma float64

	place          []int32 // per vertex of the graph, one more than its place in the subgraph
	factor, solved []float64
}

// logRoot returns log |(a + b)/2|^½.
func (l *laplacians) logRoot(dim int, a, b algorithm.Triangle) float64 {
	mean := algorithm.Triangle(run.Resize(&l.factor, len(a)))
	for i, x := range a {
		mean[i] = (x + b[i]) / 2
	}
	sum, product := 0.0, 1.0
	for i := range dim {
		product *= mean.FactorRow(i)
		if product > 1e100 || product < 1e-100 {
			sum, product = sum+math.Log(product), 1
		}
	}
	return sum + math.Log(product)
}

// gaussianOf returns the gaussian of a covariance.
func (l *laplacians) gaussianOf(dim int, covariance algorithm.Triangle) gaussian {
	return gaussian{dim, covariance, l.logRoot(dim, covariance, covariance)}
}

// overlap is the kernel of two gaussians, Bhattacharyya's: |S|^¼·|S'|^¼ / |(S + S')/2|^½.
func (l *laplacians) overlap(a, b *gaussian) float64 {
	return math.Exp((a.logRoot+b.logRoot)/2 - l.logRoot(a.dim, a.covariance, b.covariance))
}

// subgraph returns the gaussian of the subgraph on some vertices of g, given the features of all.
// With L + ηI = RRᵀ and Z = R⁻¹U, the covariance is ZᵀZ + γI. For k vertices that takes time O(k³).
func (l *laplacians) subgraph(ctx context.Context, g *graph.Graph, vertices []int32, features graph.Attributes) (gaussian, error) {
	k, dim := len(vertices), features.Dim
	if err := run.Reserve(ctx, 4*float64(k)*float64(k+2*dim), "a Laplacian", "use WeisfeilerLeman"); err != nil {
		return gaussian{}, err
	}
	if len(l.place) < g.N {
		run.Zeros(&l.place, g.N)
	}
	for i, v := range vertices {
		l.place[v] = int32(i + 1)
	}
	r := algorithm.Triangle(run.Zeros(&l.factor, algorithm.TriangleSize(k)))
	z := graph.Attributes{Dim: dim, Data: run.Resize(&l.solved, k*dim)}
	covariance := make(algorithm.Triangle, algorithm.TriangleSize(dim))
	for i := 0; i < k && ctx.Err() == nil; i++ {
		row, own := r.Row(i), z.Row(i)
		for _, w := range g.Neighbors(int(vertices[i])) {
			j := int(l.place[w]) - 1
			if j >= 0 {
				row[i]++
			}
			if j >= 0 && j < i {
				row[j] = -1
			}
		}
		row[i] += l.eta
		diagonal := r.FactorRow(i)
		copy(own, features.Row(int(vertices[i])))
		for j, x := range row[:i] {
			if x != 0 {
				floats.AddScaled(own, -x, z.Row(j))
			}
		}
		floats.Scale(1/diagonal, own)
		for d, x := range own {
			floats.AddScaled(covariance.Row(d), x, own[:d+1])
		}
	}
	for _, v := range vertices {
		l.place[v] = 0
	}
	for d := range dim {
		covariance.Row(d)[d] += l.gamma
	}
	s := l.gaussianOf(dim, covariance)
	if ctx.Err() == nil && math.IsNaN(s.logRoot-s.logRoot) {
		return s, errIndefinite
	}
	return s, ctx.Err()
}
