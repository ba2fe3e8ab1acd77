package svm

import (
	"context"
	"fmt"
	"math"

	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// Matrix is a kernel matrix in single precision, in which libsvm also holds it.
// A step is bound by reading two rows, so that nearly doubles the speed.
type Matrix struct {
	n, stride int
	data      []float32
	diagonal  []float32
	exact     []float64 // to tell whether the rounding has spoilt a solution
}

// NewMatrix converts a symmetric n by n matrix, given row by row.
// That must not change for as long as the result is in use.
func NewMatrix(ctx context.Context, kernel []float64, n int) (*Matrix, error) {
	if n < 1 || len(kernel)/n != n || len(kernel)%n != 0 {
		return nil, fmt.Errorf("the kernel matrix holds %d numbers, not %d by %d", len(kernel), n, n)
	}
	if err := run.Reserve(ctx, 4*float64(len(kernel)), "training an SVM", "use FeatureMap or Nystroem with a linear model"); err != nil {
		return nil, err
	}
	m := &Matrix{n, padded(n), run.Make[float32](n * padded(n)), make([]float32, n), kernel}
	return m, run.For(ctx, n, func(i int) error {
		row := m.row(i)
		for j, x := range kernel[i*n:][:n] {
			if !(math.Abs(x) < 1e37) {
				return fmt.Errorf("entry (%d, %d) of the kernel matrix is %v; normalise the kernel", i, j, x)
			}
			row[j] = float32(x)
		}
		m.diagonal[i] = row[i]
		return nil
	})
}

func padded(n int) int { return (n + simd.GradientLanes - 1) / simd.GradientLanes * simd.GradientLanes }

func (m *Matrix) row(i int) []float32 { return m.data[i*m.stride:][:m.stride] }

// scale returns the power of ten nearest to the mean of weight times k(x, x) over
// some rows. It is 1 for a normalised kernel without weights.
func (m *Matrix) scale(rows []int32, weights []float64) float64 {
	sum := 0.0
	for _, i := range rows {
		sum += weights[i] * math.Abs(float64(m.diagonal[i]))
	}
	if sum == 0 {
		return 1
	}
	return math.Pow10(int(math.Round(math.Log10(sum / float64(len(rows))))))
}

// spoilt reports whether a machine's decision values on its own support differ by more than
// a twentieth of the margin between this matrix and the exact one. It tries up to 64 of them.
func (m *Matrix) spoilt(machine Machine) bool {
	const limit, tried, rounding = 0.05, 64, 0x1p-24
	sum, largest := 0.0, 0.0
	for s, i := range machine.Support {
		sum += math.Abs(machine.Coefficients[s])
		largest = max(largest, math.Abs(float64(m.diagonal[i])))
	}
	if rounding*sum*largest < limit {
		return false
	}
	squares, count := 0.0, 0.0
	for place := 0; place < len(machine.Support); place += len(machine.Support)/tried + 1 {
		i, shift := int(machine.Support[place]), 0.0
		for s, j := range machine.Support {
			shift += machine.Coefficients[s] * (m.exact[i*m.n+int(j)] - float64(m.row(i)[j]))
		}
		squares += shift * shift
		count++
	}
	return math.Sqrt(squares/count) > limit
}

// source is a square matrix with padded rows.
type source interface{ row(i int) []float32 }

// submatrix is some rows and the same columns of another matrix. It copies each row on first use.
type submatrix struct {
	whole   source
	members []int32
	slots   []int32 // by row: one more than its place in cache, or 0
	cache   []float32
	cached  int
}

func (s *submatrix) reset(whole source, members []int32) {
	s.whole, s.members, s.cached = whole, members, 0
	run.Zeros(&s.slots, len(members))
	run.Resize(&s.cache, len(members)*padded(len(members)))
}

func (s *submatrix) row(i int) []float32 {
	stride := padded(len(s.members))
	if s.slots[i] > 0 {
		return s.cache[int(s.slots[i]-1)*stride:][:stride]
	}
	row, whole := s.cache[s.cached*stride:][:stride], s.whole.row(int(s.members[i]))
	for j, m := range s.members {
		row[j] = whole[m]
	}
	clear(row[len(s.members):])
	s.cached++
	s.slots[i] = int32(s.cached)
	return row
}

// fill copies all rows at once, whose scattered entries the processor can then wait for side by side.
// By symmetry it reads only half of them.
func (s *submatrix) fill() {
	stride := padded(len(s.members))
	clear(s.cache)
	for i, m := range s.members {
		row, whole := s.cache[i*stride:][:i+1], s.whole.row(int(m))
		for j := range row {
			row[j] = whole[s.members[j]]
			s.cache[j*stride+i] = row[j]
		}
		s.slots[i] = int32(i + 1)
	}
}
