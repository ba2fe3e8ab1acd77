package kernel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"lemango/gonative/graph"
	"lemango/gonative/internal/gram"
)

func init() { operators["CustomKernel"] = func() *Kernel { return Custom(nil) } }

// Function returns a kernel of some graphs by others, row by row. It must not keep the collections.
type Function func(ctx context.Context, rows, columns *graph.Collection) ([]float64, error)

// Custom returns the kernel that a function computes, not normalised. It cannot be saved.
func Custom(function Function) *Kernel {
	return &Kernel{name: "CustomKernel", operator: &custom{function: function}, form: bare}
}

type functionsKey struct{}

// WithFunctions lets descriptions name functions by number, as in
// {"name": "CustomKernel", "function": 0}, for the work under ctx.
func WithFunctions(ctx context.Context, functions func(number int) Function) context.Context {
	return context.WithValue(ctx, functionsKey{}, functions)
}

// custom is both the operator and the leaf.
type custom struct {
	Number *int `json:"function"`

	opaque
	function  Function
	normalize bool
}

func (c *custom) parameters() any { return c }

func (c *custom) Check() error {
	if c.function == nil && c.Number == nil {
		return errors.New("CustomKernel needs a function, which a saved file or a description cannot hold")
	}
	return nil
}

func (*custom) learn(context.Context, *Kernel, []node, *graph.Collection) error { return nil }

func (c *custom) build(k *Kernel, _ []node) (node, error) {
	return &custom{c.Number, opaque(k.name), c.function, k.normalize}, nil
}

func (c *custom) leaves() []leaf { return []leaf{c} }

func (c *custom) family() any { return c }

func (*custom) admit(context.Context, *graph.Collection) error { return nil }

func (c *custom) side(ctx context.Context, b *batch) (side, error) {
	return b.sideOf(ctx, c, c.normalize)
}

func (c *custom) prepare(_ context.Context, b *batch, family []leaf) error {
	b.share(family, &customOperand{c, b.graphs})
	return nil
}

// call returns the function's matrix, once it has checked it.
func (c *custom) call(ctx context.Context, rows, columns *graph.Collection) ([]float64, error) {
	function := c.function
	if functions, ok := ctx.Value(functionsKey{}).(func(int) Function); ok && c.Number != nil {
		function = functions(*c.Number)
	}
	if function == nil {
		return nil, errors.New("the function of this CustomKernel is not at hand")
	}
	if err := ReserveMatrix(ctx, 2*rows.Len(), columns.Len()); err != nil || rows.Len()*columns.Len() == 0 {
		return nil, err
	}
	matrix, err := function(ctx, rows, columns)
	switch {
	case err != nil:
		return nil, err
	case len(matrix) != rows.Len()*columns.Len():
		return nil, fmt.Errorf("CustomKernel's function returned %d numbers for %d by %d graphs", len(matrix), rows.Len(), columns.Len())
	case slices.ContainsFunc(matrix, func(x float64) bool { return math.IsNaN(x - x) }):
		return nil, errors.New("CustomKernel's function returned numbers that are not finite")
	case rows == columns:
		return matrix, checkSymmetric(matrix, rows.Len())
	}
	return matrix, nil
}

// checkSymmetric allows for rounding in single precision.
func checkSymmetric(matrix []float64, n int) error {
	var largest float64
	for _, x := range matrix {
		largest = max(largest, math.Abs(x))
	}
	for i := range n {
		for j := range i {
			if a, b := matrix[i*n+j], matrix[j*n+i]; math.Abs(a-b) > 1e-5*largest {
				return fmt.Errorf("CustomKernel's function is not symmetric: it gives %v for two graphs, and %v with the two swapped", a, b)
			}
		}
	}
	return nil
}

type customOperand struct {
	kernel *custom
	graphs *graph.Collection
}

// self takes small squares along the diagonal.
func (o *customOperand) self(ctx context.Context) ([]float64, error) {
	const size = 16
	selves := make([]float64, 0, o.graphs.Len())
	for first := 0; first < o.graphs.Len(); first += size {
		some := o.graphs.Slice(first, min(first+size, o.graphs.Len()))
		matrix, err := o.kernel.call(ctx, some, some)
		if err != nil {
			return nil, err
		}
		for i := range some.Len() {
			selves = append(selves, matrix[i*some.Len()+i])
		}
	}
	return selves, nil
}

func (o *customOperand) keep(context.Context) error {
	o.graphs = o.graphs.Slice(0, o.graphs.Len())
	return nil
}

func (o *customOperand) times(ctx context.Context, right operand) (gram.Bands, error) {
	columns := right.(*customOperand).graphs
	matrix, err := o.kernel.call(ctx, o.graphs, columns)
	return bandsOf(matrix, columns.Len()), err
}

func (*customOperand) close() {}
