package feature

import (
	"cmp"
	"context"

	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/refine"
	"lemango/gonative/subgraph"
)

func init() { Register("SetWL", NewSetWL) }

// NewSetWL returns the kernel with its default parameters.
func NewSetWL() *SetWL { return &SetWL{K: 2, Rounds: 3} }

// SetWL counts the colours of all K-sets of vertices in rounds 0 to Rounds of
// the set-based k-WL (§4.4). With Local, only local neighbours count.
type SetWL struct {
	K      int  `json:"k"`
	Rounds int  `json:"n_iter"`
	Local  bool `json:"local"`
}

// Check implements [Map].
func (m *SetWL) Check() error {
	return cmp.Or(check.Within("k", m.K, 1, refine.MaxK), check.Rounds(m.Rounds))
}

// Cost implements [Coster].
func (m *SetWL) Cost(g *graph.Graph) (Cost, error) {
	sets := subgraph.Binomial(g.N, m.K)
	return Cost{
		Work:   sets * float64(m.Rounds+1) * 20,
		Bytes:  (&refine.Sets{K: m.K}).Bytes(g.N) + 48*sets,
		Advice: "lower k, or use SampledWL",
	}, nil
}

// Depth implements [Refiner].
func (m *SetWL) Depth() *int { return &m.Rounds }

// Counter implements [Map].
func (m *SetWL) Counter() Counter {
	r := refine.Sets{K: m.K, LocalOnly: m.Local}
	return tally.Trusted(func(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
		err := r.Start(ctx, g)
		for round := 0; err == nil; round++ {
			rank := 0
			for set := range subgraph.All(g.N, m.K) {
				t.Add(r.Colors[rank], 1, set...)
				if rank%1024 == 0 && t.Err() != nil {
					break
				}
				rank++
			}
			if round == m.Rounds {
				break
			}
			if err = t.Round(round + 1); err == nil {
				err = r.Step(ctx)
			}
		}
		return err
	})
}
