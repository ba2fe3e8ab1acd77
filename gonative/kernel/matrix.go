package kernel

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"lemango/gonative/color"
	"lemango/gonative/feature"
	"lemango/gonative/gram"
	"lemango/gonative/graph"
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

// dense allocates a matrix and has it filled.
func dense(ctx context.Context, rows, columns int, fill func(out []float64) error) (*mat.Dense, error) {
	if err := ReserveMatrix(ctx, rows, columns); err != nil {
		return nil, err
	}
	out := run.Make[float64](rows * columns)
	if err := fill(out); err != nil || len(out) == 0 {
		return &mat.Dense{}, err
	}
	return mat.NewDense(rows, columns, out), nil
}

func checkSize(out []float64, rows, columns int) error {
	if len(out) != rows*columns {
		return fmt.Errorf("the output holds %d numbers, not %d by %d", len(out), rows, columns)
	}
	return nil
}

// Matrix returns the kernel of each graph with each.
func (k *Kernel) Matrix(ctx context.Context, graphs *graph.Collection) (*mat.Dense, error) {
	return dense(ctx, graphs.Len(), graphs.Len(), func(out []float64) error { return k.MatricesInto(ctx, graphs, nil, out) })
}

// MatricesInto writes kernel matrices to out, row by row. Without rounds it
// writes one. Otherwise it writes one after another for each of rounds, as if
// the method had been given that many, all from one refinement; none may exceed
// the method's own number or [gram.MaxCut], and the method must count features.
func (k *Kernel) MatricesInto(ctx context.Context, graphs *graph.Collection, rounds []int, out []float64) error {
	j, err := k.plan(ctx, graphs)
	if err != nil {
		return err
	}
	n := graphs.Len()
	if err := checkSize(out, max(1, len(rounds))*n, n); err != nil {
		return err
	}
	if len(rounds) > 0 && (k.Implicit() || slices.Max(rounds) > gram.MaxCut) {
		return fmt.Errorf("%s cannot give the rounds %v from one refinement", feature.Name(k.Map), rounds)
	}
	if k.Implicit() {
		s, err := k.summarize(j)
		if err != nil {
			return err
		}
		return s.compare(ctx, s, out)
	}
	store, err := k.count(j, rounds...)
	if err != nil {
		return err
	}
	defer store.Close()
	for cut := 0; cut < max(1, len(rounds)) && err == nil; cut++ {
		err = store.Square(ctx, cut, k.Normalize, out[cut*n*n:][:n*n])
	}
	return err
}

// joined returns the map whose counts make the matrix, how they are joined,
// and how far they may be folded for that.
func (k *Kernel) joined() (feature.Map, gram.Join, feature.Folding) {
	switch m := k.Map.(type) {
	case *feature.OptimalAssignment:
		return m.Base, gram.Minimum(), feature.Duplicates
	case *feature.Filtration:
		return m, gram.Transport(m.Gaps()), feature.Duplicates
	}
	return k.Map, gram.Product(), feature.Linear
}

// scale returns the scale of the graph that t has just counted under [Kernel.joined].
func (k *Kernel) scale(t *feature.Tally) float64 {
	if _, raw := k.Map.(*feature.OptimalAssignment); raw {
		return 1
	}
	return t.Scale
}

func (k *Kernel) count(j *job, cuts ...int) (*gram.Store, error) {
	m, join, folding := k.joined()
	store := gram.NewStore(j.ctx, j.Len(), join, cuts...)
	err := j.each("counting", func() func(int, *graph.Graph) error {
		w, count := store.Writer(), m.Counter()
		t := feature.Tally{Folding: folding, Emit: w.Add}
		return func(i int, g *graph.Graph) error {
			if err := w.Begin(i); err != nil {
				return err
			}
			err := t.Count(j.ctx, count, g)
			store.Scale[i] = k.scale(&t)
			return err
		}
	})
	if err == nil {
		err = store.Finish()
	}
	if err != nil {
		store.Close()
	}
	return store, err
}

// Diagonal returns the kernel of each graph with itself.
func (k *Kernel) Diagonal(ctx context.Context, graphs *graph.Collection) ([]float64, error) {
	j, err := k.plan(ctx, graphs)
	if err != nil {
		return nil, err
	}
	self, scale := make([]float64, j.Len()), slices.Repeat([]float64{1}, j.Len())
	err = j.each("counting", func() func(int, *graph.Graph) error {
		if k.Implicit() {
			summarize := k.summarizer(j.ctx)
			return func(i int, g *graph.Graph) (err error) {
				_, self[i], err = summarize(g)
				return err
			}
		}
		m, join, folding := k.joined()
		count, t := m.Counter(), feature.Tally{Folding: folding}
		return func(i int, g *graph.Graph) error {
			t.Emit = func(c *color.Counts) error {
				self[i] += join.Self(c)
				return nil
			}
			err := t.Count(j.ctx, count, g)
			scale[i] = k.scale(&t)
			return err
		}
	})
	if err != nil {
		return nil, err
	}
	norms, err := gram.NewNorms(self, scale, k.Normalize)
	diagonal := make([]float64, len(self))
	for i := range diagonal {
		diagonal[i] = norms.Diagonal(i)
	}
	return diagonal, err
}

// Index compares new graphs with a fixed collection, whose share of the work it
// has done once. It keeps nothing of that collection, and may be used concurrently.
type Index struct {
	kernel    *Kernel
	size      int
	counts    *gram.Index
	summaries *summaries
}

// Index prepares to compare new graphs with these. Close it after use.
func (k *Kernel) Index(ctx context.Context, graphs *graph.Collection) (*Index, error) {
	j, err := k.plan(ctx, graphs)
	if err != nil {
		return nil, err
	}
	ix := &Index{kernel: k, size: j.Len()}
	if k.Implicit() {
		ix.summaries, err = k.summarize(j)
		return ix, err
	}
	store, err := k.count(j)
	if err == nil {
		ix.counts, err = store.Index(ctx, k.Normalize)
	}
	return ix, err
}

// Len returns the number of indexed graphs.
func (ix *Index) Len() int { return ix.size }

// Close removes the temporary file that a very large index has.
func (ix *Index) Close() {
	if ix.counts != nil {
		ix.counts.Close()
	}
}

// Matrix returns the kernel of each new graph (a row) with each indexed one.
func (ix *Index) Matrix(ctx context.Context, graphs *graph.Collection) (*mat.Dense, error) {
	return dense(ctx, graphs.Len(), ix.size, func(out []float64) error { return ix.MatrixInto(ctx, graphs, out) })
}

// MatrixInto writes the result of [Index.Matrix] to out, row by row.
func (ix *Index) MatrixInto(ctx context.Context, graphs *graph.Collection, out []float64) error {
	j, err := ix.kernel.plan(ctx, graphs)
	if err != nil {
		return err
	}
	if err := checkSize(out, j.Len(), ix.size); err != nil || len(out) == 0 {
		return err
	}
	if ix.summaries != nil {
		s, err := ix.kernel.summarize(j)
		if err != nil {
			return err
		}
		return s.compare(ctx, ix.summaries, out)
	}
	store, err := ix.kernel.count(j)
	if err != nil {
		return err
	}
	defer store.Close()
	return ix.counts.Cross(ctx, store, out)
}
