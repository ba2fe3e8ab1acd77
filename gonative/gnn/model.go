package gnn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"lemango/gonative/calibrate"
	"lemango/gonative/color"
	"lemango/gonative/graph"
)

// Model is a trained network. It is never modified, so goroutines may share it.
type Model struct {
	Config `json:"config"`

	Outputs int `json:"outputs"` // classes, targets or tasks
	// Tasks is above 1 for a classifier of several yes-or-no tasks, which has an output for each.
	Tasks int `json:"tasks"`
	// Calibration scales a classifier's scores to suit the validation graphs. It is empty without any.
	Calibration calibrate.Calibration `json:"calibration"`
	// Targets undoes the standardisation of regression targets. It is empty for a classifier.
	Targets graph.Standard `json:"targets"`
	// Linear is the linear start, if there is one: for the first types of vertex,
	// numbered as the rows of a table, what a vertex adds to each target.
	Linear []float64 `json:"linear"`

	Nodes       graph.Standard `json:"nodes"` // without the coordinates
	Edges       graph.Standard `json:"edges"`
	Descriptors graph.Standard `json:"descriptors"`
	ArcBases    Bases          `json:"arc_bases"`
	PairBases   Bases          `json:"pair_bases"`
	// Messages reports whether edges have labels, attributes, lengths or directions that the network reads.
	Messages bool        `json:"messages"`
	Needs    graph.Needs `json:"needs"`
	// By order: the mean number of sets in a training graph, and of local neighbours of a set.
	MeanSets      []float64 `json:"mean_sets"`
	MeanNeighbors []float64 `json:"mean_neighbors"`
	// Sequence is the number of vertices that DGCNN or PATCHY-SAN keeps of a graph.
	Sequence int `json:"sequence"`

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
	Rate           float64 // at its last step
	Seconds        float64
}

// Tensors describes the layout of Weights.
func (m *Model) Tensors() []Tensor { return m.layout().tensors }

// EmbeddingWidth returns the number of columns that [Model.Embed] gives.
func (m *Model) EmbeddingWidth() int { return m.layout().head.layers[0].w.Rows }

func (m *Model) regression() bool { return m.Targets.Dim() > 0 }

// Check reports a model that [Train] cannot have made, as one from a file may be.
func (m *Model) Check() error {
	if slices.ContainsFunc(m.Weights, func(w float32) bool { return notFinite(float64(w)) }) || slices.ContainsFunc(m.Linear, notFinite) {
		return errors.New("the network's weights must be finite")
	}
	return m.checkSizes()
}

func (m *Model) checkSizes() error {
	if err := errors.Join(m.Config.Check(), m.Nodes.Check(), m.Edges.Check(), m.Descriptors.Check(), m.Targets.Check()); err != nil {
		return err
	}
	orders, hasLengths := len(m.Orders), m.Radial > 0 && (m.Coordinates > 0 || m.Edges.Dim() > 0)
	agree := []bool{
		len(m.Types) == orders+1 && len(m.MeanSets) == orders && len(m.MeanNeighbors) == orders,
		m.Outputs >= 1 && m.Outputs <= math.MaxInt32 && m.Sequence >= 0 && m.Sequence <= graph.MaxSize,
		m.Needs.NodeAttributes == m.Nodes.Dim()+m.Coordinates,
		m.Needs.EdgeAttributes == m.Edges.Dim() && m.Needs.Descriptors == m.Descriptors.Dim(),
		m.ArcBases.valid() && (m.ArcBases.Count == 0 || m.Messages && hasLengths),
		m.PairBases.valid() && (m.PairBases.Count == 0 || m.Coordinates > 0),
		m.regression() && m.Targets.Dim() == m.Outputs && m.Tasks == 0 || !m.regression() && m.Outputs > 1,
		m.Tasks == 0 || m.Tasks == m.Outputs,
		len(m.Linear) == 0 || m.regression() && m.Orders[0] == 1,
	}
	if slices.Contains(agree, false) || len(m.Weights) != m.layout().size {
		return errors.New("the network's weights do not match its description")
	}
	if m.regression() {
		return nil
	}
	return m.calibration().Check(m.Questions())
}

// Questions returns the number of a classifier's tasks, and of classes in each.
func (m *Model) Questions() (tasks, classes int) {
	if m.Tasks > 1 {
		return m.Tasks, 2
	}
	return 1, m.Outputs
}

func (m *Model) calibration() calibrate.Calibration {
	if len(m.Calibration) == 0 {
		return calibrate.Identity(m.Questions())
	}
	return m.Calibration
}

// withEdgeData lets weights serve as the attribute of edges that have no other.
func withEdgeData(graphs *graph.Collection) *graph.Collection {
	if len(graphs.EdgeAttributes.Data) > 0 || len(graphs.Weights) == 0 {
		return graphs
	}
	c := *graphs
	c.EdgeAttributes = graph.Attributes{Dim: 1, Data: c.Weights}
	return &c
}

// open checks a model and new graphs against each other.
func (m *Model) open(ctx context.Context, graphs *graph.Collection) (*graph.Source, *network, error) {
	if err := m.checkSizes(); err != nil {
		return nil, nil, err
	}
	src, err := m.admit(ctx, withEdgeData(graphs), false)
	if err != nil {
		return nil, nil, err
	}
	n := m.layout()
	n.weights.Values = m.Weights
	return src, n, m.checkNeeds(src)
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
