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
	return &SampledWL{K: 3, Rounds: 3, Samples: 100, CountExplored: true}
}

// SampledWL estimates the frequencies of the δ-K-LWL colours of rounds 0 to
// Rounds from tuples drawn uniformly. The draws depend on Seed and on the graph's
// content. Beyond one pass over the graph, the time depends on the degrees and
// not on the number of vertices.
//
// Algorithm 2 counts the samples alone. But their colours of the last round rest on
// the earlier colours of the tuples around them, which are exact too. With
// CountExplored, round h ≥ 1 counts each distinct tuple within Rounds − h steps of a
// sample, and round 0 those of round 1. That favours early rounds, and tuples with many
// neighbours, so eq. 3.14 does not hold for it. But it sees far more of the graph for
// the same work, and with enough samples it counts every tuple once.
type SampledWL struct {
	K             int    `json:"k"`
	Rounds        int    `json:"n_iter"`
	Samples       int    `json:"n_samples"`
	Seed          uint64 `json:"random_state"`
	CountExplored bool   `json:"count_explored"`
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
	return Cost{Work: 1000 * colors, Bytes: 8*colors + float64(m.Samples)*float64(40+4*m.K), Advice: "lower n_samples"}, nil
}

// Depth implements [Refiner]. What is explored depends on the last round.
func (m *SampledWL) Depth() *int {
	if m.CountExplored {
		return nil
	}
	return &m.Rounds
}

// Counter implements [Map].
func (m *SampledWL) Counter() Counter {
	s := &sampler{SampledWL: m, exact: refine.Tuples{K: m.K, Variant: refine.Local}}
	return tally.Trusted(s.count)
}

// sampler is the scratch memory of a [SampledWL].
type sampler struct {
	*SampledWL
	ball  refine.Ball
	probe refine.Probe
	exact refine.Tuples

	seed    uint64 // of the present graph
	tuple   [refine.MaxK]int32
	numbers []int    // of the samples, in the ball
	colors  []uint64 // of the samples, round after round
}

// tupleColors returns the colour of a tuple in the ball, by its number.
type tupleColors func(i int) uint64

func (s *sampler) count(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
	s.seed = color.Join(s.Seed, g.Fingerprint())
	switch {
	case g.N == 0:
		return nil
	case s.CountExplored:
		return s.countExplored(ctx, g, t)
	}
	return s.countSamples(ctx, g, t)
}

// countExplored scales the counts so that the mean of the rounds' sums is 1.
func (s *sampler) countExplored(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
	s.draw(g, 0, s.Samples)
	return s.refine(ctx, g, func(round int, colorOf tupleColors) error {
		if round == 0 {
			var mean float64
			for steps := range s.Rounds + 1 {
				mean += float64(s.ball.Within(steps)) / float64(s.Rounds+1)
			}
			t.DivideKernel(mean * mean)
		}
		err := t.Round(round)
		for i := range s.ball.Within(s.Rounds - round) {
			t.Add(colorOf(i), 1, s.ball.Tuple(i)...)
		}
		return err
	})
}

// countSamples is Algorithm 2. It explores around a few samples at a time, so that many take little memory.
func (s *sampler) countSamples(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
	t.DivideKernel(float64(s.Samples) * float64(s.Samples))
	batch := 128
	if s.wholeIsCheaper(g) {
		batch = s.Samples
	}
	run.Resize(&s.colors, s.Samples*(s.Rounds+1))
	for first := 0; first < s.Samples; first += batch {
		s.draw(g, first, min(batch, s.Samples-first))
		err := s.refine(ctx, g, func(round int, colorOf tupleColors) error {
			for sample, i := range s.numbers {
				s.colors[round*s.Samples+first+sample] = colorOf(i)
			}
			return ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	for round := range s.Rounds + 1 {
		if err := t.Round(round); err != nil {
			return err
		}
		for sample, c := range s.colors[round*s.Samples:][:s.Samples] {
			t.Add(c, 1, s.sample(g, sample)...)
		}
	}
	return nil
}

// sample returns the tuple of that number. The next call overwrites it.
func (s *sampler) sample(g *graph.Graph, number int) []int32 {
	for j := range s.K {
		v, _ := bits.Mul64(color.Join(s.seed, uint64(number*s.K+j)), uint64(g.N)) // the hash as a fraction, times n
		s.tuple[j] = int32(v)
	}
	return s.tuple[:s.K]
}

// draw makes some samples the centres of the ball.
func (s *sampler) draw(g *graph.Graph, first, count int) {
	s.ball.Start(g, s.K)
	for i := range run.Resize(&s.numbers, count) {
		s.numbers[i] = s.ball.Add(s.sample(g, first+i))
	}
}

// refine grows the ball as far as needed, and visits each round with the colours that are exact in it.
func (s *sampler) refine(ctx context.Context, g *graph.Graph, visit func(round int, colorOf tupleColors) error) error {
	whole, steps := s.wholeIsCheaper(g), max(0, s.Rounds-1)
	if whole && !s.CountExplored {
		steps = 0
	}
	err := s.ball.Grow(ctx, steps)
	if err != nil {
		return err
	}
	step, colorOf := s.probe.Step, func(i int) uint64 { return s.probe.Colors[i] }
	if whole {
		step, colorOf = s.exact.Step, func(i int) uint64 { return s.exact.ColorOf(s.ball.Tuple(i)) }
		err = s.exact.Start(ctx, g)
	} else {
		s.probe.Start(&s.ball)
	}
	for round := 0; err == nil && round <= s.Rounds; round++ {
		err = visit(round, colorOf)
		if err == nil && round < s.Rounds {
			err = step(ctx)
		}
	}
	return err
}

// wholeIsCheaper reports whether to refine all the tuples, which gives the same colours.
// On a small or dense graph the probe meets most of them anyway, and one by one.
func (s *sampler) wholeIsCheaper(g *graph.Graph) bool {
	const probeCost, wholeCost, wholeOverhead = 60, 1, 20 // per neighbour, per neighbour, and per tuple in a round
	tuples, neighbors := math.Pow(float64(g.N), float64(s.K)), float64(s.K*len(g.Head))/float64(g.N)
	probed := min(tuples, float64(s.Samples)*math.Pow(1+neighbors, float64(s.Rounds-1)))
	whole := tuples * float64(s.Rounds) * (wholeCost*neighbors + wholeOverhead)
	return s.K > 1 && s.Rounds > 0 && s.exact.Bytes(g.N) < run.Small && whole < probeCost*probed*neighbors
}
