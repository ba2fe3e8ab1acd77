package simd

import (
	"math"
	"slices"
	"testing"
)

func TestActivationsAgreeWithPackageMath(t *testing.T) {
	inputs := []float32{0, float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1))}
	for x := float32(1e-20); x < 1e4; x *= 1.01 {
		inputs = append(inputs, x, -x)
	}
	for name, c := range map[string]struct {
		activate func([]float32)
		exact    func(float64) float64
	}{
		"ELU":  {ELU, func(x float64) float64 { return max(x, 0) + math.Expm1(min(x, 0)) }},
		"Tanh": {Tanh, math.Tanh},
	} {
		atEachLevel(t, func(*arena) {
			outputs := slices.Clone(inputs)
			c.activate(outputs)
			for i, x := range inputs {
				got, want := float64(outputs[i]), c.exact(float64(x))
				if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-6*math.Abs(want) {
					t.Fatalf("level %d: %s(%g) = %g, want %g", Level, name, x, got, want)
				}
			}
		})
	}
}
