package gram

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/internal/simd"
)

// Dense holds a vector of real numbers for each row, ready to be multiplied.
type Dense struct {
	// Self is each row's product with itself.
	Self   []float64
	panels panels
}

// NewDense returns rows vectors of dim zeros.
func NewDense(ctx context.Context, rows, dim int) (*Dense, error) {
	p, err := newPanels(ctx, rows, [forms]int{double: dim})
	return &Dense{make([]float64, rows), p}, err
}

// Set stores a row's vector. Different rows may be set concurrently.
func (d *Dense) Set(row int, vector []float64) {
	d.Self[row] = floats.Dot(vector, vector)
	for column, x := range vector {
		d.panels.set(double, int32(row), column, x)
	}
}

// Times returns the product of these rows with those of right.
func (d *Dense) Times(right *Dense) Bands {
	return func(ctx context.Context, b Band) error {
		b.multiply(ctx, simd.Product, &d.panels, &right.panels)
		return ctx.Err()
	}
}
