package kernel

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Index compares new graphs with a fixed collection, whose share of the work it
// has done once. It keeps no slice of that collection, and may be used concurrently.
type Index struct {
	plan *plan
	kept *batch
}

// Index prepares to compare new graphs with these. Close it after use.
func (f *Fitted) Index(ctx context.Context, graphs *graph.Collection) (*Index, error) {
	return NewIndex(ctx, graphs, f)
}

// NewIndex is [Fitted.Index] for several kernels, which share what they have in
// common. A row then holds the kernels' rows side by side.
func NewIndex(ctx context.Context, graphs *graph.Collection, kernels ...*Fitted) (*Index, error) {
	p, err := newPlan(kernels...)
	if err != nil {
		return nil, err
	}
	b, err := p.prepare(ctx, graphs)
	if err != nil {
		return nil, err
	}
	if err := b.keep(ctx); err != nil {
		b.close()
		return nil, err
	}
	return &Index{p, b}, nil
}

// Len returns the number of indexed graphs.
func (ix *Index) Len() int { return ix.kept.size }

// Width returns the length of a row: that number, times the number of kernels.
func (ix *Index) Width() int { return ix.Len() * len(ix.plan.roots) }

// Close removes the temporary file that a very large index has.
func (ix *Index) Close() { ix.kept.close() }

// Matrix returns the kernel of each new graph (a row) with each indexed one.
func (ix *Index) Matrix(ctx context.Context, graphs *graph.Collection) (*mat.Dense, error) {
	return newMatrix(ctx, graphs.Len(), ix.Width(), func(out []float64) error { return ix.MatrixInto(ctx, graphs, out) })
}

// MatrixInto writes the result of [Index.Matrix] to out, row by row.
func (ix *Index) MatrixInto(ctx context.Context, graphs *graph.Collection, out []float64) error {
	if err := checkSize(len(out), graphs.Len(), ix.Width()); err != nil {
		return err
	}
	return ix.plan.inChunks(ctx, graphs, maxChunk, func(ctx context.Context, b *batch, first int) error {
		return b.multiply(ctx, ix.kept, func() bandVisitor {
			return func(top, bottom int, rows []rowFunc) (err error) {
				for i := top; i < bottom && err == nil; i++ {
					err = sideBySide(rows, i, out[(first+i)*ix.Width():][:ix.Width()])
				}
				return err
			}
		})
	})
}

func sideBySide(rows []rowFunc, i int, dst []float64) error {
	n := len(dst) / max(1, len(rows))
	for k, row := range rows {
		if err := row(i, dst[k*n:][:n]); err != nil {
			return err
		}
	}
	return nil
}

// Rows passes each row of [Index.Matrix] to visit, without holding the matrix.
// It calls visit concurrently and in any order, and reuses the row afterwards.
func (ix *Index) Rows(ctx context.Context, graphs *graph.Collection, visit func(i int, row []float64) error) error {
	// Some kernels hold the matrix of a whole chunk.
	chunk := min(max(1<<25/max(1, ix.Len()), 256), maxChunk)
	return ix.plan.inChunks(ctx, graphs, chunk, func(ctx context.Context, b *batch, first int) error {
		return b.multiply(ctx, ix.kept, func() bandVisitor {
			row := make([]float64, ix.Width())
			return func(top, bottom int, rows []rowFunc) error {
				for i := top; i < bottom; i++ {
					if err := sideBySide(rows, i, row); err != nil {
						return err
					}
					if err := visit(first+i, row); err != nil {
						return err
					}
				}
				return nil
			}
		})
	})
}

// maxChunk is the most new graphs that are prepared at a time.
const maxChunk = 1 << 13

// inChunks prepares so many graphs at a time, and gives each batch with the number of its first graph.
func (p *plan) inChunks(ctx context.Context, graphs *graph.Collection, size int, use func(ctx context.Context, b *batch, first int) error) error {
	do := func(ctx context.Context, chunk *graph.Collection, first int) error {
		b, err := p.prepare(ctx, chunk)
		if err != nil {
			return err
		}
		defer b.close()
		return use(ctx, b, first)
	}
	if graphs.Len() <= size {
		return do(ctx, graphs, 0)
	}
	if err := p.check(ctx, graphs); err != nil {
		return err
	}
	stage, quiet := run.Begin(ctx, "comparing", float64(graphs.Len())), run.WithProgress(ctx, nil)
	for first := 0; first < graphs.Len(); first += size {
		err := do(quiet, graphs.Slice(first, min(first+size, graphs.Len())), first)
		if named, ok := errors.AsType[*graph.Error](err); ok {
			named.Graph += first
		}
		if err != nil {
			return err
		}
		stage.Add(float64(size))
	}
	return nil
}
