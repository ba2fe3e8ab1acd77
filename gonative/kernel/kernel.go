// Package kernel is the front door: it computes kernel matrices, sparse
// features and explanations.
//
// A [Kernel] is an expression. Its leaves are the methods of packages feature
// and pairwise, and [Sum], [Product], [Tanimoto] and [RBF] combine them.
// [Kernel.Fit] gives a [Fitted], which does the work. Nothing changes either,
// so goroutines may share both.
//
// Every function takes a context, which cancels it and carries the settings of package run.
package kernel

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
)

// Kernel describes a kernel: an operator with its parameters, over some parts.
type Kernel struct {
	name      string
	operator  operator
	parts     []*Kernel
	form      form
	normalize bool
	labeling  graph.Labeling
}

// form is what a kind of kernel has beside its own parameters.
type form int

const (
	labelled form = iota // a labelling, and no parts
	bare                 // neither
	overBase             // one part
	overList             // one or more parts
)

// operator is the part of a [Kernel] that differs by kind.
type operator interface {
	// parameters returns the address of a struct with the parameters and all
	// that was learnt. It may be a feature.Needer.
	parameters() any
	// Check reports a parameter that is out of range.
	Check() error
	// learn is called on a copy, with the parts already fitted.
	learn(ctx context.Context, k *Kernel, parts []node, graphs *graph.Collection) error
	// build returns what computes the kernel, with its normalisation.
	build(k *Kernel, parts []node) (node, error)
}

// Normalized returns a copy that gives cosines, and zeros for a graph without features, or one that does not.
func (k *Kernel) Normalized(normalize bool) *Kernel {
	changed := *k
	changed.normalize = normalize
	return &changed
}

// Labeled returns a copy in which all leaves see these labels. A labelling
// applies to the whole graph, before any framework changes it.
func (k *Kernel) Labeled(l graph.Labeling) *Kernel {
	changed := *k
	changed.labeling, changed.parts = l, slices.Clone(k.parts)
	for i, part := range k.parts {
		changed.parts[i] = part.Labeled(l)
	}
	return &changed
}

// Fitted is a kernel with all that it has learnt, such as means and thresholds.
// It keeps nothing else of the graphs.
type Fitted struct {
	description *Kernel
	root        node
	needs       graph.Needs
}

// Fit returns the kernel as fitted on the graphs.
func (k *Kernel) Fit(ctx context.Context, graphs *graph.Collection) (*Fitted, error) {
	src, err := graph.NewSource(ctx, graphs, graph.Labeling{})
	if err != nil {
		return nil, err
	}
	labels := src.Available()
	return k.assemble(labels, func(k *Kernel, parts []node) error { return k.operator.learn(ctx, k, parts, graphs) })
}

// assemble copies the expression from the leaves up, and lets learn amend each copy.
// The kernel needs those of the given labels that it uses.
func (k *Kernel) assemble(labels graph.Needs, learn func(own *Kernel, parts []node) error) (*Fitted, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	own := *k
	own.operator, own.parts = deepCopy(k.operator), nil
	f := &Fitted{description: &own}
	var nodes []node
	for _, part := range k.parts {
		fitted, err := part.assemble(labels, learn)
		if err != nil {
			return nil, err
		}
		own.parts, nodes = append(own.parts, fitted.description), append(nodes, fitted.root)
		f.needs = f.needs.Union(fitted.needs)
	}
	if err := learn(&own, nodes); err != nil {
		return nil, err
	}
	var needs graph.Needs
	if k.form == labelled {
		needs.NodeLabels = labels.NodeLabels && k.labeling.Nodes.FromGraphs()
		needs.EdgeLabels = labels.EdgeLabels && !k.labeling.IgnoreEdges
	}
	if needer, ok := own.operator.parameters().(feature.Needer); ok {
		needer.Need(&needs)
	}
	var err error
	f.needs = f.needs.Union(needs)
	f.root, err = own.operator.build(&own, nodes)
	return f, err
}

// Check reports graphs that are invalid, lack what the kernel needs, or cannot fit in memory.
func (f *Fitted) Check(ctx context.Context, graphs *graph.Collection) error {
	p, err := newPlan(f)
	if err != nil {
		return err
	}
	return p.check(ctx, graphs)
}

// Matrix returns the kernel of each graph with each, as fitted on these same
// graphs. To compare other graphs under that fit, call [Kernel.Fit].
func (k *Kernel) Matrix(ctx context.Context, graphs *graph.Collection) (*mat.Dense, error) {
	f, err := k.Fit(ctx, graphs)
	if err != nil {
		return nil, err
	}
	return f.Matrix(ctx, graphs)
}

// Index fits the kernel on the graphs, and returns their [Fitted.Index].
func (k *Kernel) Index(ctx context.Context, graphs *graph.Collection) (*Index, error) {
	f, err := k.Fit(ctx, graphs)
	if err != nil {
		return nil, err
	}
	return f.Index(ctx, graphs)
}

// Vocabulary fits the kernel on the graphs, and returns their [Fitted.Vocabulary].
func (k *Kernel) Vocabulary(ctx context.Context, graphs *graph.Collection) ([]uint64, error) {
	f, err := k.Fit(ctx, graphs)
	if err != nil {
		return nil, err
	}
	return f.Vocabulary(ctx, graphs)
}

// Parameters returns a copy of the outermost method with what it has learnt, such as a *feature.Filtration.
func (f *Fitted) Parameters() any { return deepCopy(f.description.operator).parameters() }
