package gnn

import (
	"context"
	"errors"
	"slices"

	"lemango/gonative/calibrate"
	"lemango/gonative/graph"
	"lemango/gonative/internal/tape"
	"lemango/gonative/run"
)

// job is a computation that writes some rows for each graph.
type job struct {
	perVertex bool // or else one row per graph
	width     func(n *network) int
	write     func(p *pass, x *example, rows graph.Attributes)
}

func (m *Model) run(ctx context.Context, graphs *graph.Collection, j job) (graph.Attributes, error) {
	src, n, err := m.open(ctx, graphs)
	if err != nil {
		return graph.Attributes{}, err
	}
	firstRow := func(i int) int { return i }
	if j.perVertex {
		firstRow = func(i int) int { return int(src.NodeStart[i]) }
		n.transpose(n.tensors...)
	}
	rows, width := firstRow(src.Len()), j.width(n)
	if err := run.Reserve(ctx, 16*float64(rows)*float64(width), "the result", "take fewer graphs at a time"); err != nil {
		return graph.Attributes{}, err
	}
	out, known := graph.Attributes{Dim: width, Data: make([]float64, rows*width)}, m.tables()
	stage := run.Begin(ctx, "predicting", float64(src.Len()))
	return out, src.Each(ctx, func() func(int, *graph.Graph) error {
		e, p := m.newEncoder(), n.newPass()
		e.keepMembers = j.perVertex
		return func(i int, g *graph.Graph) error {
			x, err := e.encode(ctx, src, i, g)
			if err == nil {
				err = run.Reserve(ctx, n.scratchBytes(x)/2-p.Bytes(), "its activations", setsAdvice)
			}
			if err != nil {
				return err
			}
			x.number(known)
			own := graph.Attributes{Dim: width, Data: out.Data[firstRow(i)*width : firstRow(i+1)*width]}
			j.write(p, x, own)
			if slices.ContainsFunc(own.Data, notFinite) {
				return errors.New("the network overflows on it; its attributes or its size are far from those in fit")
			}
			stage.Add(1)
			return nil
		}
	})
}

// Embed returns a row per graph: what the readout makes of it, and the head reads.
// For a k-GNN that is the pooled features of each order, side by side.
func (m *Model) Embed(ctx context.Context, graphs *graph.Collection) (graph.Attributes, error) {
	return m.run(ctx, graphs, job{
		width: func(*network) int { return m.EmbeddingWidth() },
		write: func(p *pass, x *example, row graph.Attributes) {
			for j, z := range p.embed(x).Data {
				row.Data[j] = float64(z)
			}
		},
	})
}

// EmbedVertices returns a row per vertex of all the graphs: the features that the
// readout gets. For a higher order these are the mean over the sets with the vertex.
func (m *Model) EmbedVertices(ctx context.Context, graphs *graph.Collection) (graph.Attributes, error) {
	return m.run(ctx, graphs, job{
		perVertex: true,
		width:     func(n *network) int { return n.vertexWidth },
		write: func(p *pass, x *example, rows graph.Attributes) {
			vertices, first := len(rows.Data)/rows.Dim, 0
			for _, f := range p.start(x) {
				means := p.Sum(vertices, f.Cols, p.GatherMean(f.Value, p.Inverse(f.owners, vertices)))
				for v := range vertices {
					for j, mean := range means.Row(v) {
						rows.Row(v)[first+j] = float64(mean)
					}
				}
				first += f.Cols
			}
		},
	})
}

// scoreCount returns the number of a graph's scores: one per output, except that two classes share one.
func (m *Model) scoreCount() int {
	if !m.regression() && m.Tasks <= 1 {
		return calibrate.Scores(m.Outputs)
	}
	return m.Outputs
}

// writeScores turns the outputs y into the targets, or into a classifier's scores before calibration.
func (m *Model) writeScores(scores []float64, x *example, y []float32) {
	for j := range scores {
		switch {
		case m.regression():
			scores[j] = m.Targets.Mean[j] + m.Targets.Deviation[j]*float64(y[j]) + m.linearPart(x, j)
		case len(scores) < len(y):
			scores[j] = float64(y[1]) - float64(y[0])
		default:
			scores[j] = float64(y[j])
		}
	}
}

func (m *Model) scores(ctx context.Context, graphs *graph.Collection) (graph.Attributes, error) {
	return m.run(ctx, graphs, job{
		width: func(*network) int { return m.scoreCount() },
		write: func(p *pass, x *example, row graph.Attributes) { m.writeScores(row.Data, x, p.outputs(x)) },
	})
}

// Classify returns a classifier's decision values, probabilities and classes, which all agree.
func (m *Model) Classify(ctx context.Context, graphs *graph.Collection) (calibrate.Answers, error) {
	if m.regression() {
		return calibrate.Answers{}, errors.New("the network is a regressor, and has no classes")
	}
	scores, err := m.scores(ctx, graphs)
	if err != nil {
		return calibrate.Answers{}, err
	}
	return m.calibration().Apply(scores.Data)
}

// Predict returns a row per graph: the targets, the probability of each class, or that of yes in each task.
func (m *Model) Predict(ctx context.Context, graphs *graph.Collection) (graph.Attributes, error) {
	if m.regression() {
		return m.scores(ctx, graphs)
	}
	answers, err := m.Classify(ctx, graphs)
	return graph.Attributes{Dim: m.Outputs, Data: answers.Probabilities}, err
}

// Gradient returns the mean loss on the graphs, without dropout, and its
// gradient, laid out like Weights.
func (m *Model) Gradient(ctx context.Context, graphs *graph.Collection, targets Targets) (loss float64, slope []float32, err error) {
	src, n, err := m.open(ctx, graphs)
	if err != nil {
		return 0, nil, err
	}
	examples, err := m.examples(ctx, src, targets)
	if err == nil {
		err = targets.suit(m)
	}
	if err != nil {
		return 0, nil, err
	}
	n.transpose(n.tensors...)
	p, known, total := n.newPass(), m.tables(), totalWeight(examples)
	p.Gradient = tape.NewGradient(n.size)
	for _, x := range examples {
		x.number(known)
		loss += p.learn(x, 1/total, dropout{}) / total
	}
	return loss, p.Gradient.Values, ctx.Err()
}
