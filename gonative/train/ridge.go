package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"lemango/gonative/graph"
	"lemango/gonative/kernel"
	"lemango/gonative/model"
)

// RidgeOptions are parameters of Python's KernelRidge. The zero value has its defaults.
type RidgeOptions struct {
	// Kernel is Weisfeiler–Leman if it is nil.
	Kernel *kernel.Kernel `json:"kernel,omitempty"`
	// Alphas are the strengths of regularisation to try. Without any, they are
	// 1e-5, 1e-4, …, 10, times the power of ten nearest to the mean of k(x, x).
	Alphas []float64 `json:"alphas,omitempty"`
}

// Ridge trains a kernel ridge regression on a row of targets per graph. It takes the alpha with the
// least leave-one-out error: the mean absolute one, of targets scaled to unit deviation.
//
// With H = (K + alpha·I)⁻¹, the coefficients are c = H·(y − mean), and graph i has the error
// c_i / H_ii when it is left out. For n graphs each alpha takes O(n³) time.
func Ridge(ctx context.Context, graphs *graph.Collection, targets graph.Attributes, options RidgeOptions) (*model.Object, error) {
	n := graphs.Len()
	if targets.Dim < 1 || len(targets.Data) != n*targets.Dim || slices.ContainsFunc(targets.Data, func(y float64) bool { return math.IsNaN(y - y) }) {
		return nil, fmt.Errorf("each of the %d graphs needs a row of finite targets", n)
	}
	if slices.ContainsFunc(options.Alphas, func(alpha float64) bool { return !(alpha > 0 && alpha <= math.MaxFloat64) }) {
		return nil, fmt.Errorf("alphas must be positive numbers, not %v", options.Alphas)
	}
	fitted, err := fitKernel(ctx, options.Kernel, graphs)
	if err != nil {
		return nil, err
	}
	matrix, err := matrixOf(ctx, fitted, graphs, 2)
	if err != nil {
		return nil, err
	}
	r := regression{n, matrix, make([]float64, n*n), targets, graph.Standardize(targets)}
	state := &model.Ridge{Intercept: r.standard.Mean, TargetShape: shapeOf(targets)}
	best, least := 0.0, math.Inf(1)
	for _, alpha := range slices.Backward(r.candidates(options.Alphas)) { // of those that tie, the largest wins
		dual, loss, solved := r.solve(alpha)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !solved {
			break
		}
		if loss < least {
			best, least, state.Dual = alpha, loss, dual
		}
	}
	if best == 0 {
		return nil, errors.New("the kernel matrix is indefinite or too ill-conditioned; normalise it, or give larger alphas")
	}
	state.BestScore = model.Score(-least)
	if state.BestParams, err = parametersOf(members{"alpha": best}); err != nil {
		return nil, err
	}
	if err := setKernel(&state.Kernel, fitted, graphs, model.ReadingOf(graphs)); err != nil {
		return nil, err
	}
	return newObject("KernelRidge", options, graphs, state)
}

type regression struct {
	n               int
	kernel, scratch []float64 // n by n
	targets         graph.Attributes
	standard        graph.Standard
}

// candidates returns, in increasing order, the alphas that rounding does not swamp.
func (r *regression) candidates(given []float64) []float64 {
	var trace float64
	for i := range r.n {
		trace += math.Abs(r.kernel[i*r.n+i])
	}
	alphas, shift := slices.Sorted(slices.Values(given)), 0
	if trace > 0 {
		shift = int(math.Round(math.Log10(trace / float64(r.n))))
	}
	for power := -5; len(given) == 0 && power <= 1; power++ {
		alphas = append(alphas, math.Pow10(power+shift))
	}
	return slices.DeleteFunc(alphas, func(alpha float64) bool { return alpha < 1e-14*trace })
}

// solve returns c and the leave-one-out error, unless K + alpha·I is not positive definite.
func (r *regression) solve(alpha float64) (dual graph.Attributes, loss float64, solved bool) {
	n, width := r.n, r.targets.Dim
	copy(r.scratch, r.kernel)
	for i := range n {
		r.scratch[i*n+i] += alpha
	}
	u, solved := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: r.scratch}) // K + alpha·I = Uᵀ·U
	if !solved {
		return dual, 0, false
	}
	dual = graph.Attributes{Dim: width, Data: slices.Clone(r.targets.Data)}
	for i := range n {
		floats.Sub(dual.Row(i), r.standard.Mean)
	}
	lapack64.Potrs(u, blas64.General{Rows: n, Cols: width, Stride: width, Data: dual.Data})
	solved = lapack64.Trtri(u) // H = U⁻¹·U⁻ᵀ, so H_ii is the squared length of row i of U⁻¹
	for i := range n {
		row := u.Data[i*n+i : (i+1)*n]
		diagonal := floats.Dot(row, row)
		for t, c := range dual.Row(i) {
			loss += math.Abs(c) / diagonal / r.standard.Deviation[t]
		}
	}
	return dual, loss / float64(n*width), solved
}
