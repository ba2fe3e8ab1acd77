package kernel

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/graph"
	"lemango/gonative/internal/gram"
)

// leaf is a node that reads graphs.
type leaf interface {
	// family is deeply equal for the leaves that can share their work.
	family() any
	// admit refuses graphs that would cost too much.
	admit(ctx context.Context, graphs *graph.Collection) error
	// prepare adds the operands and terms of a whole family, this leaf included, to a batch.
	prepare(ctx context.Context, b *batch, family []leaf) error
}

// operand is one collection's side of a product.
type operand interface {
	// self returns each graph's product with itself.
	self(ctx context.Context) ([]float64, error)
	// keep makes it the right side of any number of products, and independent of its collection.
	keep(ctx context.Context) error
	// times multiplies it with a kept operand of the same leaf, or with itself.
	times(ctx context.Context, right operand) (gram.Bands, error)
	close()
}

// term is a leaf's kernel before it is finished: the sum of some operands' products.
type term struct {
	operands []int     // places in the batch
	scale    []float64 // multiplies each graph's kernel with itself, if given
}

// share gives all leaves of a family the same operand.
func (b *batch) share(family []leaf, o operand) {
	number := b.add(o)
	for _, l := range family {
		b.terms[l] = term{operands: []int{number}}
	}
}

// leafSide is the side of any leaf.
type leafSide struct {
	numbers  []int
	operands []operand
	norms    *gram.Norms // nil if the sums are the kernel
}

func (b *batch) sideOf(ctx context.Context, l leaf, normalize bool) (side, error) {
	t := b.terms[l]
	s := &leafSide{numbers: t.operands}
	for _, number := range t.operands {
		s.operands = append(s.operands, b.operands[number])
	}
	if !normalize && t.scale == nil {
		return s, nil
	}
	self, err := s.diagonal(ctx)
	if err != nil {
		return nil, err
	}
	norms, err := gram.NewNorms(self, t.scale, normalize)
	s.norms = &norms
	return s, err
}

func (s *leafSide) diagonal(ctx context.Context) (sums []float64, err error) {
	for _, o := range s.operands {
		self, err := o.self(ctx)
		if err != nil {
			return nil, err
		}
		if sums == nil {
			sums = make([]float64, len(self))
		}
		floats.Add(sums, self)
	}
	for i := 0; s.norms != nil && i < len(sums); i++ {
		sums[i] = s.norms.Diagonal(i)
	}
	return sums, nil
}

func (s *leafSide) rows(w *bandReader, right side) rowFunc {
	other := right.(*leafSide).norms
	return func(i int, dst []float64) error {
		copy(dst, w.row(s.numbers[0], i))
		for _, number := range s.numbers[1:] {
			floats.Add(dst, w.row(number, i)[:len(dst)])
		}
		if s.norms != nil {
			s.norms.Row(dst, i, other)
		}
		return nil
	}
}

// withDiagonal completes the bands of a square.
func withDiagonal(bands gram.Bands, self []float64) gram.Bands {
	return func(ctx context.Context, b gram.Band) error {
		err := bands(ctx, b)
		for i := b.Top; i < b.Bottom; i++ {
			b.Row(i)[i] = self[i]
		}
		return err
	}
}

// bandsOf returns the bands of a matrix that is already computed.
func bandsOf(matrix []float64, width int) gram.Bands {
	return func(_ context.Context, b gram.Band) error {
		for i := b.Top; i < b.Bottom; i++ {
			copy(b.Row(i), matrix[i*width:])
		}
		return nil
	}
}
