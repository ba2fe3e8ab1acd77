package feature

import (
	"cmp"
	"context"
	"math"

	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/refine"
)

func init() { Register("HigherOrderWL", NewHigherOrderWL) }

// NewHigherOrderWL returns the kernel with its default parameters.
func NewHigherOrderWL() *HigherOrderWL {
	return &HigherOrderWL{K: 2, Variant: refine.Local, Rounds: 3}
}

// HigherOrderWL counts the colours of all n^K tuples in rounds 0 to Rounds
// (§3.3.3). A round takes time O(K·d·n^K) for mean degree d, and memory O(n^K).
type HigherOrderWL struct {
	K       int            `json:"k"`
	Variant refine.Variant `json:"variant"`
	Rounds  int            `json:"n_iter"`
}

// Check implements [Map].
func (m *HigherOrderWL) Check() error {
	return cmp.Or(check.Within("k", m.K, 2, refine.MaxK), m.Variant.Check(), check.Rounds(m.Rounds))
}

// Cost implements [Coster].
func (m *HigherOrderWL) Cost(g *graph.Graph) (Cost, error) {
	tuples := math.Pow(float64(g.N), float64(m.K))
	orbits := tuples
	if m.K <= refine.MaxOrbitK {
		orbits /= math.Gamma(float64(m.K + 1))
	}
	return Cost{
		Work:   tuples * float64(m.Rounds+1) * 2,
		Bytes:  (&refine.Tuples{K: m.K, Variant: m.Variant}).Bytes(g.N) + 48*orbits,
		Advice: "lower k, or use SampledWL, whose memory does not grow with the number of tuples",
	}, nil
}

// Depth implements [Refiner].
func (m *HigherOrderWL) Depth() *int { return &m.Rounds }

// Counter implements [Map].
func (m *HigherOrderWL) Counter() Counter {
	r := refine.Tuples{K: m.K, Variant: m.Variant}
	return tally.Trusted(func(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
		err := r.Start(ctx, g)
		for round := 0; err == nil; round++ {
			if t.Folding() >= tally.Duplicates && m.K <= refine.MaxOrbitK {
				err = r.Orbits(ctx, t.AddWeighted)
			} else {
				t.AddTuples(r.Colors, g.N, m.K)
			}
			if round == m.Rounds || err != nil {
				break
			}
			if err = t.Round(round + 1); err == nil {
				err = r.Step(ctx)
			}
		}
		return err
	})
}
