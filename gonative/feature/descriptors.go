package feature

import (
	"context"
	"errors"

	"lemango/gonative/graph"
)

func init() { Embeddings.Add("Descriptors", func() Embedding { return NewDescriptors() }) }

// NewDescriptors returns the kernel, which has no parameters.
func NewDescriptors() *Descriptors { return &Descriptors{} }

// Descriptors gives a graph its standardised [graph.Collection.Descriptors].
type Descriptors struct {
	Standard graph.Standard `json:"fitted_descriptors,omitzero"`
}

// Check implements [Embedding].
func (m *Descriptors) Check() error { return m.Standard.Check() }

// Fit implements [Fitter].
func (m *Descriptors) Fit(_ context.Context, src *graph.Source) error {
	m.Standard = graph.Standardize(src.Descriptors)
	if m.Dim() == 0 {
		return errors.New("these graphs have no descriptors; add them with with_descriptors")
	}
	return nil
}

// Need implements [Needer].
func (m *Descriptors) Need(needs *graph.Needs) { *needs = graph.Needs{Descriptors: m.Dim()} }

// Dim implements [Embedding].
func (m *Descriptors) Dim() int { return m.Standard.Dim() }

// Embedder implements [Embedding].
func (m *Descriptors) Embedder() Embedder { return &descriptorEmbedder{standard: m.Standard} }

type descriptorEmbedder struct {
	standard graph.Standard
	values   []float64
}

func (e *descriptorEmbedder) Embed(_ context.Context, g *graph.Graph, out []float64) error {
	e.values = e.standard.Apply(e.values[:0], graph.Attributes{Dim: len(g.Descriptors), Data: g.Descriptors})
	copy(out, e.values)
	return nil
}

func (e *descriptorEmbedder) Trace(visit func(column int, part float64, at []int32)) {
	for column, x := range e.values {
		visit(column, x, nil)
	}
}
