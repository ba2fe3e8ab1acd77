package kernel

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"lemango/gonative/graph"
	"lemango/gonative/internal/gram"
	"lemango/gonative/run"
)

// plan is some fitted kernels that are computed together.
type plan struct {
	roots    []node
	needs    []graph.Needs
	families [][]leaf
}

var errNotFitted = errors.New("a kernel is not fitted; take it from Kernel.Fit")

func newPlan(kernels ...*Fitted) (*plan, error) {
	p := &plan{}
	for _, f := range kernels {
		if f == nil || f.root == nil {
			return nil, errNotFitted
		}
		p.add(f.root)
		p.needs = append(p.needs, f.needs)
	}
	return p, nil
}

func (p *plan) add(root node) *plan {
	p.roots = append(p.roots, root)
	for _, l := range root.leaves() {
		i := slices.IndexFunc(p.families, func(family []leaf) bool { return reflect.DeepEqual(family[0].family(), l.family()) })
		if i < 0 {
			p.families = append(p.families, []leaf{l})
		} else {
			p.families[i] = append(p.families[i], l)
		}
	}
	return p
}

func (p *plan) checkNeeds(graphs *graph.Collection) error {
	if err := graphs.Validate(); err != nil {
		return err
	}
	for _, needs := range slices.Compact(slices.Clone(p.needs)) {
		if err := needs.Check(graphs); err != nil {
			return err
		}
	}
	return nil
}

// check finds beforehand what [plan.prepare] would refuse.
func (p *plan) check(ctx context.Context, graphs *graph.Collection) error {
	err := p.checkNeeds(graphs)
	for i := 0; err == nil && i < len(p.families); i++ {
		err = p.families[i][0].admit(ctx, graphs)
	}
	return err
}

// batch is one collection, prepared for a plan. Close it after use.
type batch struct {
	size     int
	operands []operand
	sides    []side // by root

	// These serve the preparation alone.
	graphs *graph.Collection
	budget *gram.Budget
	terms  map[leaf]term
	// undirected says that the graphs are so, and will meet no others.
	undirected bool
}

func (p *plan) prepare(ctx context.Context, graphs *graph.Collection) (*batch, error) {
	return p.newBatch(ctx, graphs, false)
}

// prepareSquare is prepare for a batch that is multiplied by itself alone.
func (p *plan) prepareSquare(ctx context.Context, graphs *graph.Collection) (*batch, error) {
	return p.newBatch(ctx, graphs, !slices.Contains(graphs.Directed, true))
}

func (p *plan) newBatch(ctx context.Context, graphs *graph.Collection, undirected bool) (*batch, error) {
	if err := p.checkNeeds(graphs); err != nil {
		return nil, err
	}
	b := &batch{size: graphs.Len(), graphs: graphs, budget: gram.NewBudget(ctx, graphs.Len()), terms: map[leaf]term{}, undirected: undirected}
	if err := b.fill(ctx, p); err != nil {
		b.close()
		return nil, err
	}
	b.graphs, b.terms = nil, nil
	return b, nil
}

func (b *batch) fill(ctx context.Context, p *plan) error {
	for _, family := range p.families {
		if err := family[0].prepare(ctx, b, family); err != nil {
			return err
		}
	}
	for _, root := range p.roots {
		s, err := root.side(ctx, b)
		if err != nil {
			return err
		}
		b.sides = append(b.sides, s)
	}
	return nil
}

// add returns the place of a new operand.
func (b *batch) add(o operand) int {
	b.operands = append(b.operands, o)
	return len(b.operands) - 1
}

// keep makes the batch the right side of any number of products.
func (b *batch) keep(ctx context.Context) error {
	for _, o := range b.operands {
		if err := o.keep(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) close() {
	for _, o := range b.operands {
		o.close()
	}
}

// bandReader holds one goroutine's present band of each operand's product.
type bandReader struct {
	products []gram.Bands
	bands    []gram.Band
}

func (r *bandReader) move(ctx context.Context, top, bottom, width int) error {
	for i, product := range r.products {
		b := &r.bands[i]
		b.Top, b.Bottom, b.Width = top, bottom, width
		run.Zeros(&b.Data, (bottom-top)*width)
		if err := product(ctx, *b); err != nil {
			return err
		}
	}
	return nil
}

func (r *bandReader) row(operand, i int) []float64 { return r.bands[operand].Row(i) }

// bandVisitor receives the rows top to bottom-1, with a function for each root that computes them.
type bandVisitor func(top, bottom int, rows []rowFunc) error

// multiply visits the bands of b by right, which is kept or else b itself. In
// that square, a row may be asked for up to its diagonal.
func (b *batch) multiply(ctx context.Context, right *batch, newVisitor func() bandVisitor) error {
	if b.size == 0 {
		return nil
	}
	products := make([]gram.Bands, len(b.operands))
	for i, o := range b.operands {
		var err error
		if products[i], err = o.times(ctx, right.operands[i]); err != nil {
			return err
		}
	}
	bands := (b.size + gram.BandRows - 1) / gram.BandRows
	scratch := 8 * float64(min(b.size, gram.BandRows)) * float64(right.size) * float64(len(products)*min(bands, run.Workers(ctx)))
	if err := run.Reserve(ctx, scratch, "a band of each part's matrix", "use fewer threads"); err != nil {
		return err
	}
	stage := run.Begin(ctx, "multiplying", float64(bands))
	within := run.WithWorkers(ctx, max(1, run.Workers(ctx)/bands)) // threads that the bands leave idle
	return run.Each(ctx, bands, func() func(int) error {
		reader, visit := &bandReader{products, make([]gram.Band, len(products))}, newVisitor()
		rows := make([]rowFunc, len(b.sides))
		for i, s := range b.sides {
			rows[i] = s.rows(reader, right.sides[i])
		}
		return func(task int) error {
			defer stage.Add(1)
			top := (bands - 1 - task) * gram.BandRows // a triangle's longest rows go first
			bottom, width := min(top+gram.BandRows, b.size), right.size
			if right == b {
				width = bottom
			}
			if err := reader.move(within, top, bottom, width); err != nil {
				return err
			}
			return visit(top, bottom, rows)
		}
	})
}

// Kinship numbers kernels so that those with equal numbers share work when they
// are computed together. It goes by each kernel's first leaf.
func Kinship(kernels ...*Fitted) ([]int, error) {
	p, err := newPlan(kernels...)
	if err != nil {
		return nil, err
	}
	numbers := make([]int, len(kernels))
	for i, root := range p.roots {
		numbers[i] = slices.IndexFunc(p.families, func(family []leaf) bool { return slices.Contains(family, root.leaves()[0]) })
	}
	return numbers, nil
}
