package gnn

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"lemango/gonative/graph"
)

// Train returns a network trained with Adam. It has the weights of the epoch
// with the least validation loss or, without validation, of the last epoch.
// The seed fixes the result, whatever the number of threads.
func Train(ctx context.Context, graphs *graph.Collection, targets Targets, config Config) (*Model, error) {
	return Training{Graphs: graphs, Targets: targets}.Run(ctx, config)
}

// Training is [Train] with further choices.
type Training struct {
	Graphs  *graph.Collection `json:"graphs"`
	Targets Targets           `json:"targets"`

	// ValidationGraphs, if set, validate in place of a fraction of Graphs.
	ValidationGraphs  *graph.Collection `json:"validation_graphs"`
	ValidationTargets Targets           `json:"validation_targets"`

	// Start, if set, is a model to train further. It gains rows for the types that are new
	// to it. If regression targets are far from its own, it gets new scales, a new linear
	// start and a new last layer.
	Start *Model `json:"start"`
}

// Run trains a network.
func (t Training) Run(ctx context.Context, config Config) (*Model, error) {
	m, src, err := t.describe(ctx, config)
	if err != nil {
		return nil, err
	}
	examples, err := m.examples(ctx, src, t.Targets)
	if err != nil {
		return nil, err
	}
	train, validation, err := t.divide(ctx, m, examples)
	if err != nil {
		return nil, err
	}
	m.collectTypes(train)
	known := m.tables()
	for _, x := range slices.Concat(train, validation) {
		x.number(known)
	}
	if t.Start == nil {
		m.measureExamples(train)
	}
	start := t.Start
	if t.Targets.regression() && (start == nil || !m.scalesSuit(train)) {
		if err := m.measureTargets(ctx, train, validation); err != nil {
			return nil, err
		}
		start = start.withoutOutputs()
	}
	return m, m.fit(ctx, train, validation, start)
}

// withoutOutputs returns a copy whose last layer is zero, ready for other targets. It keeps nil.
func (m *Model) withoutOutputs() *Model {
	if m == nil {
		return nil
	}
	layers, blank := m.layout().head.layers, *m
	last := layers[len(layers)-1]
	blank.Weights = slices.Clone(m.Weights)
	clear(blank.Weights[last.w.Offset:last.bias.End()])
	return &blank
}

// describe returns the model as far as it is known before the graphs are encoded.
func (t Training) describe(ctx context.Context, config Config) (*Model, *graph.Source, error) {
	if t.Graphs == nil {
		return nil, nil, errors.New("there are no graphs to learn from")
	}
	graphs := withEdgeData(t.Graphs)
	if config.Radial == 0 {
		config.Coordinates = 0
	}
	bare := len(graphs.NodeLabels.Codes) == 0 && graphs.NodeAttributes.Dim == 0
	if bare && config.NodeLabels == graph.OwnLabels && config.architecture().labelsByDegree {
		config.NodeLabels = graph.Degrees
	}
	src, err := config.admit(ctx, graphs, true)
	if err == nil {
		err = t.Targets.check(src.Len())
	}
	if err != nil {
		return nil, nil, err
	}
	m := &Model{Config: config}
	if t.Start != nil {
		m, err = t.Start.continued(config, t.Targets)
	} else {
		err = m.measure(ctx, src, t.Targets)
	}
	if err != nil {
		return nil, nil, err
	}
	return m, src, m.checkNeeds(src)
}

// measure finds what the graphs and targets hold.
func (m *Model) measure(ctx context.Context, src *graph.Source, targets Targets) error {
	m.Outputs, m.Types = targets.outputs(), make([][]uint64, len(m.Orders)+1)
	if targets.Tasks > 1 && !targets.regression() {
		m.Tasks = targets.Tasks
	}
	m.Needs, m.Descriptors = src.Available(), graph.Standardize(src.Descriptors)
	m.Needs.Descriptors = m.Descriptors.Dim()
	if measure := m.architecture().measure; measure != nil {
		measure(m, src.Collection)
	}
	if m.Orders[0] > 1 && m.Coordinates == 0 { // attributes enter through the vertices alone
		m.Needs.NodeAttributes = 0
	}
	others := m.Needs.NodeAttributes - m.Coordinates
	if others < 0 {
		return fmt.Errorf("n_coordinates is %d, but the vertices have %d attributes", m.Coordinates, m.Needs.NodeAttributes)
	}
	if others > 0 {
		all := graph.Standardize(src.NodeAttributes)
		m.Nodes = graph.Standard{Mean: all.Mean[:others], Deviation: all.Deviation[:others]}
	}
	if m.Orders[0] > 1 || !m.architecture().readsEdges {
		m.Needs.EdgeAttributes = 0
		return nil
	}
	m.Edges = src.StandardizeEdges()
	var labelled atomic.Bool
	err := src.Each(ctx, func() func(int, *graph.Graph) error {
		return func(_ int, g *graph.Graph) error {
			if slices.ContainsFunc(g.ArcLabels, func(l uint64) bool { return l != graph.Plain }) {
				labelled.Store(true)
			}
			return nil
		}
	})
	m.Messages = labelled.Load() || m.Edges.Dim() > 0 || m.Coordinates > 0
	return err
}

// continued returns a copy of the model that will be trained under another configuration.
func (m *Model) continued(config Config, targets Targets) (*Model, error) {
	if err := m.Check(); err != nil {
		return nil, err
	}
	shape := func(c Config) map[string]any {
		return map[string]any{
			"architecture": c.Architecture, "orders": c.Orders, "width": c.Width, "n_layers": c.Layers, "n_set_layers": c.SetLayers,
			"neighbors": c.Neighbors, "hierarchy": c.Hierarchy, "sets": c.Sets, "aggregation": c.Aggregation, "pooling": c.Pooling,
			"n_radial": c.Radial, "n_coordinates": c.Coordinates, "node_labels": c.NodeLabels, "edge_labels": c.EdgeLabels,
		}
	}
	before, now := shape(m.Config), shape(config)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if !reflect.DeepEqual(before[name], now[name]) {
			from, _ := json.Marshal(before[name]) // both have passed Check
			to, _ := json.Marshal(now[name])
			return nil, fmt.Errorf("a warm start cannot change %s from %s to %s; undo that, or fit anew", name, from, to)
		}
	}
	next := *m
	next.Config, next.Types = config, slices.Clone(m.Types)
	next.Weights, next.Calibration, next.History = nil, nil, nil
	return &next, targets.suit(m)
}

// examples returns the graphs with their targets, and with types not yet numbered.
func (m *Model) examples(ctx context.Context, src *graph.Source, targets Targets) ([]*example, error) {
	if err := targets.check(src.Len()); err != nil {
		return nil, err
	}
	examples, err := m.encodeAll(ctx, src)
	if err == nil {
		targets.assign(examples)
	}
	return examples, err
}

// divide returns the examples to train on, and those to validate with.
func (t Training) divide(ctx context.Context, m *Model, examples []*example) (train, validation []*example, err error) {
	if t.ValidationGraphs == nil {
		return split(examples, t.Targets.Groups, m.Validation, m.Seed)
	}
	if validation, err = t.ownValidation(ctx, m); err != nil {
		return nil, nil, fmt.Errorf("in the validation set: %w", err)
	}
	train, _, err = split(examples, nil, 0, 0)
	return train, validation, err
}

func (t Training) ownValidation(ctx context.Context, m *Model) ([]*example, error) {
	targets := t.ValidationTargets
	targets.ClassWeights = t.Targets.ClassWeights
	src, err := m.admit(ctx, withEdgeData(t.ValidationGraphs), true)
	if err == nil {
		err = m.checkNeeds(src)
	}
	if err != nil {
		return nil, err
	}
	examples, err := m.examples(ctx, src, targets)
	if err != nil {
		return nil, err
	}
	if targets.regression() != t.Targets.regression() || targets.columns() != t.Targets.columns() || targets.outputs() > m.Outputs {
		return nil, errors.New("the targets have other tasks or classes than those of the training graphs")
	}
	validation, _, err := split(examples, nil, 0, 0)
	return validation, err
}

// collectTypes gives rows to the new types of the training graphs, the most common
// first, so that those a batch meets lie close together.
func (m *Model) collectTypes(train []*example) {
	for p, known := range m.Types {
		graphs := map[uint64]int{}
		for _, x := range train {
			for _, typ := range x.parts()[p].distinct {
				graphs[typ]++
			}
		}
		for _, typ := range known {
			delete(graphs, typ)
		}
		types := slices.SortedFunc(maps.Keys(graphs), func(a, b uint64) int { return cmp.Or(graphs[b]-graphs[a], cmp.Compare(a, b)) })
		m.Types[p] = slices.Concat(known, types)
	}
}

// measureExamples finds the sizes and the lengths of the training graphs.
func (m *Model) measureExamples(train []*example) {
	for order, k := range m.Orders {
		var sets, neighbors float64
		for _, x := range train {
			l := &x.levels[order]
			sets, neighbors = sets+float64(l.len()), neighbors+float64(len(l.local.Index))
		}
		m.MeanSets, m.MeanNeighbors = append(m.MeanSets, sets/float64(len(train))), append(m.MeanNeighbors, neighbors/max(1, sets))
		if k == 2 {
			m.PairBases = basesOver(m.Radial, train, func(x *example) []float32 { return x.levels[order].lengths })
		}
	}
	m.ArcBases = basesOver(m.Radial, train, func(x *example) []float32 { return x.arcLengths })
}
