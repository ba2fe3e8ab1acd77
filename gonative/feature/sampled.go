package feature

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/refine"
	"lemango/gonative/run"
)

func init() { Register("SampledWL", NewSampledWL) }

// NewSampledWL returns the kernel with its default parameters.
func NewSampledWL() *SampledWL {
	return &SampledWL{K: 3, Rounds: 3, Samples: 100}
}

// SampledWL estimates the frequencies of the δ-K-LWL colours of rounds 0 to
// Rounds from tuples drawn uniformly (Algorithm 2). The draws depend on Seed and
// on the graph's content. Beyond one pass over the graph, the time depends on
// the degrees and not on the number of vertices.
type SampledWL struct {
	K       int    `json:"k"`
	Rounds  int    `json:"n_iter"`
	Samples int    `json:"n_samples"`
	Seed    uint64 `json:"random_state"`
}

// SampleSize is eq. 3.14: the number of samples with which the frequencies of
// at most so many colours are within epsilon in the 1-norm, with probability 1 − delta.
func SampleSize(epsilon, delta, colors float64) (float64, error) {
	size := math.Ceil(math.Log(2*colors/delta) / (2 * (epsilon / colors) * (epsilon / colors)))
	if !(epsilon > 0 && epsilon <= 1 && delta > 0 && delta < 1 && colors >= 1 && size <= math.MaxFloat64) {
		return 0, fmt.Errorf("need 0 < epsilon <= 1, 0 < delta < 1 and n_colors >= 1, not %v, %v and %v", epsilon, delta, colors)
	}
	return size, nil
}

// Check implements [Map].
func (m *SampledWL) Check() error {
	return cmp.Or(check.Within("k", m.K, 1, refine.MaxK), check.Rounds(m.Rounds), check.Within("n_samples", m.Samples, 1, math.MaxInt32))
}

// Cost implements [Coster].
func (m *SampledWL) Cost(*graph.Graph) (Cost, error) {
	colors := float64(m.Samples) * float64(m.Rounds+1)
	return Cost{Work: 1000 * colors, Bytes: 8 * colors, Advice: "lower n_samples"}, nil
}

// Depth implements [Refiner].
func (m *SampledWL) Depth() *int { return &m.Rounds }

// Counter implements [Map].
func (m *SampledWL) Counter() Counter {
	var (
		probe  refine.Probe
		colors []uint64
	)
	tuple, width := make([]int32, m.K), m.Rounds+1
	return tally.Trusted(func(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
		t.DivideKernel(float64(m.Samples) * float64(m.Samples))
		if g.N == 0 {
			return nil
		}
		seed := color.Join(m.Seed, g.Fingerprint())
		draw := func(sample int) []int32 {
			for j := range tuple {
				v, _ := bits.Mul64(color.Join(seed, uint64(sample*m.K+j)), uint64(g.N))
				tuple[j] = int32(v)
			}
			return tuple
		}
		probe.Start(ctx, g, m.K)
		run.Resize(&colors, m.Samples*width)
		for s := range m.Samples {
			if err := cmp.Or(probe.Colors(draw(s), colors[s*width:][:width]), ctx.Err()); err != nil {
				return err
			}
		}
		for round := range width {
			if err := t.Round(round); err != nil {
				return err
			}
			for s := range m.Samples {
				t.Add(colors[s*width+round], 1, draw(s)...)
			}
		}
		return nil
	})
}
