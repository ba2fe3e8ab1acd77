package gnn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Model is a trained network. It is never modified, so goroutines may share it.
type Model struct {
	Config `json:"config"`

	Outputs int `json:"outputs"` // classes, or targets
	// Targets undoes the standardisation of regression targets. It is empty for a classifier.
	Targets graph.Standard `json:"targets"`
	Nodes   graph.Standard `json:"nodes"`
	Edges   graph.Standard `json:"edges"`
	// Messages reports whether edges have labels, attributes or directions.
	Messages bool        `json:"messages"`
	Needs    graph.Needs `json:"needs"`
	// By order: the mean number of sets in a training graph, and of local neighbours of a set.
	MeanSets      []float64 `json:"mean_sets"`
	MeanNeighbors []float64 `json:"mean_neighbors"`

	// Types lists the types of the training graphs, for each order and then for arcs.
	// Type i has row i+1 of its tables.
	Types   [][]uint64 `json:"types"`
	Weights []float32  `json:"weights"`

	History   []Epoch `json:"-"`
	BestEpoch int     `json:"-"` // the one whose weights were kept, from 0
}

// Epoch records one pass over the training graphs.
type Epoch struct {
	Loss           float64
	ValidationLoss float64 // NaN without validation graphs
	Rate           float64
	Seconds        float64
}

// Tensors describes the layout of Weights.
func (m *Model) Tensors() []Tensor { return m.layout().tensors }

// withEdgeData lets weights serve as the attribute of edges that have no other.
func withEdgeData(graphs *graph.Collection) *graph.Collection {
	if len(graphs.EdgeAttributes.Data) > 0 || len(graphs.Weights) == 0 {
		return graphs
	}
	c := *graphs
	c.EdgeAttributes = graph.Attributes{Dim: 1, Data: c.Weights}
	return &c
}

// Check reports a model that training cannot have given, as one from a file may be.
func (m *Model) Check() error {
	if err := m.checkSizes(); err != nil {
		return err
	}
	if slices.ContainsFunc(m.Weights, func(w float32) bool { return math.IsNaN(float64(w - w)) }) {
		return errors.New("the network's weights must be finite")
	}
	return nil
}

func (m *Model) checkSizes() error {
	if err := m.Config.Check(); err != nil {
		return err
	}
	if len(m.Types) != len(m.Orders)+1 || len(m.MeanSets) != len(m.Orders) || len(m.MeanNeighbors) != len(m.Orders) ||
		m.Outputs < 1 || m.Outputs > math.MaxInt32 || len(m.Weights) != m.layout().size ||
		m.Needs.NodeAttributes != m.Nodes.Dim() || m.Needs.EdgeAttributes != m.Edges.Dim() ||
		m.Targets.Dim() > 0 && m.Targets.Dim() != m.Outputs || errors.Join(m.Nodes.Check(), m.Edges.Check(), m.Targets.Check()) != nil {
		return errors.New("the network's weights do not match its description")
	}
	return nil
}

// open checks a model and new graphs against each other.
func (m *Model) open(ctx context.Context, graphs *graph.Collection) (*graph.Source, *network, []color.Table, error) {
	src, err := m.admit(ctx, withEdgeData(graphs), false)
	if err == nil {
		err = m.checkSizes()
	}
	if err != nil {
		return nil, nil, nil, err
	}
	n := m.layout()
	n.weights = m.Weights
	return src, n, m.tables(), m.checkNeeds(src)
}

// checkNeeds names missing weights as such, where they stand in for attributes.
func (m *Model) checkNeeds(src *graph.Source) error {
	err := m.Needs.Check(src.Collection)
	if err != nil && m.Needs.EdgeAttributes == 1 && strings.Contains(err.Error(), "edge attributes") {
		return fmt.Errorf("%w (an edge's weight serves as its attribute)", err)
	}
	return err
}

func (m *Model) tables() []color.Table {
	known := make([]color.Table, len(m.Types))
	for i, types := range m.Types {
		known[i].Distinct(types)
	}
	return known
}

// apply writes a row of width numbers for each graph.
func (m *Model) apply(ctx context.Context, graphs *graph.Collection, width int, write func(p *pass, x *example, row []float64)) (graph.Attributes, error) {
	src, n, known, err := m.open(ctx, graphs)
	if err == nil {
		err = run.Reserve(ctx, 16*float64(src.Len())*float64(width), "the result", "take fewer graphs at a time")
	}
	if err != nil {
		return graph.Attributes{}, err
	}
	out := graph.Attributes{Dim: width, Data: make([]float64, src.Len()*width)}
	stage := run.Begin(ctx, "predicting", float64(src.Len()))
	return out, src.Each(ctx, func() func(int, *graph.Graph) error {
		e, p := m.newEncoder(), n.newPass()
		return func(i int, g *graph.Graph) error {
			x, err := e.encode(ctx, g)
			if err == nil {
				err = run.Reserve(ctx, m.scratchBytes(x)/2-4*float64(len(p.stack)), "its activations", setsAdvice)
			}
			if err != nil {
				return err
			}
			x.number(known)
			if write(p, x, out.Row(i)); slices.ContainsFunc(out.Row(i), func(y float64) bool { return math.IsNaN(y - y) }) {
				return fmt.Errorf("the network overflows on it; its attributes or its size are far from those in fit")
			}
			stage.Add(1)
			return nil
		}
	})
}

// Embed returns a row per graph: the pooled features of each order, side by side.
func (m *Model) Embed(ctx context.Context, graphs *graph.Collection) (graph.Attributes, error) {
	return m.apply(ctx, graphs, len(m.Orders)*m.Width, func(p *pass, x *example, row []float64) {
		for j, z := range p.embed(x).Data {
			row[j] = float64(z)
		}
	})
}

// Predict returns a row per graph: the probability of each class, or the targets.
func (m *Model) Predict(ctx context.Context, graphs *graph.Collection) (graph.Attributes, error) {
	return m.apply(ctx, graphs, m.Outputs, func(p *pass, x *example, row []float64) {
		outputs := p.layers.forward(p, p.embed(x), 0, 0).Data
		total := logSumExp(outputs)
		for j, y := range outputs {
			if m.Targets.Dim() > 0 {
				row[j] = m.Targets.Mean[j] + m.Targets.Deviation[j]*float64(y)
			} else {
				row[j] = math.Exp(float64(y) - total)
			}
		}
	})
}

// Gradient returns the mean loss on the graphs, without dropout, and its
// gradient, laid out like Weights.
func (m *Model) Gradient(ctx context.Context, graphs *graph.Collection, targets Targets) (loss float64, slope []float32, err error) {
	src, n, known, err := m.open(ctx, graphs)
	if err == nil {
		err = targets.check(src.Len())
	}
	if err != nil {
		return 0, nil, err
	}
	examples, err := m.encodeAll(ctx, src)
	if err != nil {
		return 0, nil, err
	}
	n.transposeAll()
	p, goal := n.newPass(), m.objective(targets)
	p.gradient = newGradient(n.size)
	for i, x := range examples {
		x.number(known)
		loss += p.learn(x, goal, i, 1/float64(len(examples)), 0, 0) / float64(len(examples))
	}
	return loss, p.gradient.values, ctx.Err()
}
