//go:build !amd64 || purego

package simd

// These have assembly on amd64 only.
var (
	transpose = transposePlain
	rescale   = rescalePlain
	rangeSums = rangeSumsPlain
	scatter   = scatterPlain
	overlap   = overlapPlain
	combine   = combinePlain
)

// These leave everything to the plain loops.

func skipBelow([]float64, float64) int                    { return 0 }
func transpose32(_, _ Matrix) (rows, cols int)            { return 0, 0 }
func addWaves(_, _ []float64, _ []float32) int            { return 0 }
func order(_, _ []float32) int                            { return 0 }
func productOfRows(_ bool, _, _, _ Matrix, _ []int32) int { return 0 }
