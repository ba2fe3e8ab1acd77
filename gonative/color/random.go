package color

import "math"

// Uniform turns a colour into a number in the open interval (0, 1). Random
// draws are made this way so that each depends on a seed and on content alone.
func Uniform(c uint64) float64 { return (float64(c>>12) + 0.5) / (1 << 52) }

// Normal turns a colour into a standard normal number.
func Normal(c uint64) float64 { return math.Sqrt2 * math.Erfinv(2*Uniform(c)-1) }

// Cauchy turns a colour into a standard Cauchy number.
func Cauchy(c uint64) float64 { return math.Tan(math.Pi * (Uniform(c) - 0.5)) }

// Real returns the bits of x for use in [Join], with the two zeros alike.
func Real(x float64) uint64 {
	if x == 0 {
		return 0
	}
	return math.Float64bits(x)
}
