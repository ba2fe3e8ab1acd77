package kernel

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"lemango/gonative/graph"
	"lemango/gonative/internal/gram"
	"lemango/gonative/run"
)

// ReserveMatrix refuses a kernel matrix that cannot fit in memory.
func ReserveMatrix(ctx context.Context, rows, columns int) error {
	return ReserveMatrices(ctx, rows, columns, 1)
}

// ReserveMatrices is [ReserveMatrix] for work that takes the memory of so many copies.
func ReserveMatrices(ctx context.Context, rows, columns int, copies float64) error {
	return run.Reserve(ctx, copies*8*float64(rows)*float64(columns), fmt.Sprintf("a kernel matrix of %d by %d graphs", rows, columns),
		"use FeatureMap or Nystroem with a linear model, or compute it by blocks with lemango.dask")
}

// newMatrix allocates a matrix and has it filled.
func newMatrix(ctx context.Context, rows, columns int, fill func(out []float64) error) (*mat.Dense, error) {
	if err := ReserveMatrix(ctx, rows, columns); err != nil {
		return nil, err
	}
	out := run.Make[float64](rows * columns)
	if err := fill(out); err != nil || len(out) == 0 {
		return &mat.Dense{}, err
	}
	return mat.NewDense(rows, columns, out), nil
}

func checkSize(size, rows, columns int) error {
	if size != rows*columns {
		return fmt.Errorf("the output holds %d numbers, not %d by %d", size, rows, columns)
	}
	return nil
}

// Matrix returns the kernel of each graph with each.
func (f *Fitted) Matrix(ctx context.Context, graphs *graph.Collection) (*mat.Dense, error) {
	return newMatrix(ctx, graphs.Len(), graphs.Len(), func(out []float64) error { return f.MatrixInto(ctx, graphs, out) })
}

// MatrixInto writes the result of [Fitted.Matrix] to out, row by row.
func (f *Fitted) MatrixInto(ctx context.Context, graphs *graph.Collection, out []float64) error {
	return MatricesInto(ctx, graphs, []*Fitted{f}, out)
}

// MatricesInto writes the matrices of several kernels to out, one after another.
// What they have in common is computed once, such as the refinement of kernels
// that differ in their number of rounds.
func MatricesInto(ctx context.Context, graphs *graph.Collection, kernels []*Fitted, out []float64) error {
	p, err := newPlan(kernels...)
	if err != nil {
		return err
	}
	return p.squares(ctx, graphs, out)
}

func (p *plan) squares(ctx context.Context, graphs *graph.Collection, out []float64) error {
	n := graphs.Len()
	if err := checkSize(len(out), len(p.roots)*n, n); err != nil {
		return err
	}
	return p.triangles(ctx, graphs, func() bandVisitor {
		return func(top, bottom int, rows []rowFunc) error {
			for k, row := range rows {
				matrix := out[k*n*n:][:n*n]
				for i := top; i < bottom; i++ {
					if err := row(i, matrix[i*n:][:i+1]); err != nil {
						return err
					}
				}
				gram.Mirror(matrix, n, top, bottom)
			}
			return nil
		}
	})
}

func (p *plan) triangles(ctx context.Context, graphs *graph.Collection, newVisitor func() bandVisitor) error {
	b, err := p.prepareSquare(ctx, graphs)
	if err != nil {
		return err
	}
	defer b.close()
	return b.multiply(ctx, b, newVisitor)
}

// TrianglesInto is [MatricesInto] in single precision, for a solver that reads
// one triangle. It writes each row up to its diagonal, and leaves the rest of out.
func TrianglesInto(ctx context.Context, graphs *graph.Collection, kernels []*Fitted, out []float32) error {
	p, err := newPlan(kernels...)
	if err != nil {
		return err
	}
	n := graphs.Len()
	if err := checkSize(len(out), len(kernels)*n, n); err != nil {
		return err
	}
	return p.triangles(ctx, graphs, func() bandVisitor {
		exact := make([]float64, n)
		return func(top, bottom int, rows []rowFunc) error {
			for k, row := range rows {
				for i := top; i < bottom; i++ {
					if err := row(i, exact[:i+1]); err != nil {
						return err
					}
					single := out[(k*n+i)*n:][:i+1]
					for j, x := range exact[:i+1] {
						if math.Abs(x) < 1e-18 { // products of these would be subnormal, and slow
							x = 0
						}
						single[j] = float32(x)
					}
				}
			}
			return nil
		}
	})
}

// Diagonal returns the kernel of each graph with itself.
func (f *Fitted) Diagonal(ctx context.Context, graphs *graph.Collection) ([]float64, error) {
	p, err := newPlan(f)
	if err != nil {
		return nil, err
	}
	return p.diagonal(ctx, graphs)
}

// diagonal is that of the first root.
func (p *plan) diagonal(ctx context.Context, graphs *graph.Collection) ([]float64, error) {
	all := make([]float64, 0, graphs.Len())
	err := p.inChunks(ctx, graphs, maxChunk, func(ctx context.Context, b *batch, _ int) error {
		own, err := b.sides[0].diagonal(ctx)
		all = append(all, own...)
		return err
	})
	return all, err
}
