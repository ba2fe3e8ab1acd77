package gnn

import (
	"context"

	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
	"lemango/gonative/internal/tape"
)

// pathSteps is the number of points at which the gradients are taken.
const pathSteps = 32

// Explain returns a row per vertex of all the graphs: its shares of the targets, or
// of a classifier's decision values. With [Model.Base], a graph's shares add up to those.
//
// The shares are integrated gradients (Sundararajan, Taly and Yan, 2017) through the
// readout and the head, as the last features grow from zero to what they are. A set's
// share is split equally among its vertices. So is what belongs to no vertex: the
// effect of the descriptors, and the small error of the integration.
func (m *Model) Explain(ctx context.Context, graphs *graph.Collection) (graph.Attributes, error) {
	return m.run(ctx, graphs, job{
		perVertex: true,
		width:     func(*network) int { return m.scoreCount() },
		write:     func(p *pass, x *example, shares graph.Attributes) { p.explain(ctx, x, shares) },
	})
}

// Base returns the targets, or the decision values, of a graph without vertices whose descriptors are the mean.
func (m *Model) Base(ctx context.Context) ([]float64, error) {
	nothing := &graph.Collection{
		NodeStart: []int64{0, 0}, EdgeStart: []int64{0, 0},
		Descriptors: graph.Attributes{Dim: m.Descriptors.Dim(), Data: m.Descriptors.Mean},
	}
	if m.regression() {
		scores, err := m.scores(ctx, nothing)
		return scores.Data, err
	}
	answers, err := m.Classify(ctx, nothing)
	return answers.Decisions, err
}

// heldFeature is a [feature] that outlives the tape.
type heldFeature struct {
	simd.Matrix
	owners simd.Lists
}

// hold starts a graph, and returns copies of its features.
func (p *pass) hold(x *example) (held []heldFeature) {
	for _, f := range p.start(x) {
		owners := simd.Lists{Start: slices.Clone(f.owners.Start), Index: slices.Clone(f.owners.Index)}
		held = append(held, heldFeature{simd.NewMatrix(slices.Clone(f.Data), f.Rows, f.Cols), owners})
	}
	return held
}

func (p *pass) explain(ctx context.Context, x *example, shares graph.Attributes) {
	vertices, held := len(shares.Data)/shares.Dim, p.hold(x)
	plain := *x // with the mean descriptors
	plain.descriptors = simd.NewMatrix(make([]float32, x.descriptors.Cols), x.descriptors.Rows, x.descriptors.Cols)
	whole, base := make([]float64, shares.Dim), make([]float64, shares.Dim)
	p.writeScores(whole, x, p.partly(x, held, 1).Data)
	p.writeScores(base, x, p.partly(&plain, held, 0).Data)

	for j := range shares.Dim {
		for step := 0; step < pathSteps && ctx.Err() == nil; step++ {
			p.addShares(x, held, (float32(step)+0.5)/pathSteps, j, shares)
		}
		rest := whole[j] - base[j]
		for v := range vertices {
			rest -= shares.Row(v)[j]
		}
		for v := range vertices {
			share := shares.Row(v)[j] + rest/float64(vertices)
			if p.regression() && len(p.Linear) > 0 {
				share += p.linearShare(x.vertices().types[v], j)
			} else if len(p.Calibration) > 0 {
				share *= p.Calibration[min(j, len(p.Calibration)-1)].Slope
			}
			shares.Row(v)[j] = share
		}
	}
}

// partly returns the outputs for the features times a factor, which it leaves in p.features.
func (p *pass) partly(x *example, held []heldFeature, factor float32) *tape.Value {
	p.Reset()
	for i, f := range held {
		scaled := p.Zeros(f.Rows, f.Cols)
		simd.AddScaled(scaled.Data, f.Data, factor)
		p.features[i].Value = p.Variable(scaled)
	}
	return p.head.apply(p, x, p.readout.embed(p, x, p.features), dropout{})
}

// addShares adds one step of the integral for score j.
func (p *pass) addShares(x *example, held []heldFeature, factor float32, j int, shares graph.Attributes) {
	slope, scale := p.Slope(p.partly(x, held, factor)).Data, 1.0/pathSteps
	if shares.Dim < len(slope) {
		slope[0], slope[1] = -1, 1
	} else {
		slope[j] = 1
	}
	if p.regression() {
		scale *= p.Targets.Deviation[j]
	}
	p.Backward()
	for i, f := range held {
		slopes := p.Slope(p.features[i].Value)
		for row := range f.Rows {
			share, owners := float64(blas32.Implementation().Sdot(f.Cols, f.Row(row), 1, slopes.Row(row), 1)), f.owners.Of(row)
			for _, v := range owners {
				shares.Row(int(v))[j] += scale * share / float64(len(owners))
			}
		}
	}
}
