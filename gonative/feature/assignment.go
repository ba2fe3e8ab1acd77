package feature

import (
	"context"

	"lemango/gonative/color"
	"lemango/gonative/graph"
)

func init() {
	Register("OptimalAssignment", func() Map { return &OptimalAssignment{Base: &WeisfeilerLeman{Rounds: 3}} })
}

// OptimalAssignment sums, over the colours of Base, the smaller of two graphs'
// counts (§3.1.2). As a map it writes each count c in unary, as c features of
// count 1, whose products are those minima. Kernel matrices skip that step.
type OptimalAssignment struct {
	Base Map `json:"-"`
}

// Inner implements [Framework].
func (m *OptimalAssignment) Inner() *Map { return &m.Base }

// Check implements [Map].
func (*OptimalAssignment) Check() error { return nil }

// Cost implements [Coster].
func (m *OptimalAssignment) Cost(g *graph.Graph) (Cost, error) { return CostOf(m.Base, g) }

// Counter implements [Map].
func (m *OptimalAssignment) Counter() Counter {
	count := m.Base.Counter()
	var (
		inner Tally
		unary color.Counts
	)
	return func(ctx context.Context, g *graph.Graph, t *Tally) error {
		if t.Trace != nil {
			return traceUnary(ctx, count, g, t)
		}
		flush := func() error {
			t.addWeighted(unary.Keys, unary.Values, unary.Weights)
			unary.Keys, unary.Values, unary.Weights = unary.Keys[:0], unary.Values[:0], unary.Weights[:0]
			return t.Err()
		}
		inner.Folding, inner.again = min(t.Folding, Duplicates), t.again
		inner.Emit = func(c *color.Counts) error {
			if err := t.Round(c.Round); err != nil {
				return err
			}
			for i, key := range c.Keys {
				for digit := uint64(0); float64(digit) < c.Values[i]; digit++ {
					unary.Keys, unary.Values = append(unary.Keys, color.Join(key, digit)), append(unary.Values, 1)
					unary.Weights = append(unary.Weights, c.Weight(i))
					if len(unary.Keys) == 1<<10 && flush() != nil {
						return t.Err()
					}
				}
			}
			return flush()
		}
		return inner.Count(ctx, count, g)
	}
}

// traceUnary gives each occurrence of a colour an equal part in all its digits.
func traceUnary(ctx context.Context, count Counter, g *graph.Graph, t *Tally) error {
	digits := map[uint64][]uint64{}
	inner := Tally{Emit: func(c *color.Counts) error {
		for i, key := range c.Keys {
			for digit := range uint64(c.Values[i]) {
				digits[key] = append(digits[key], color.Join(key, digit)^t.salt)
			}
		}
		return nil
	}}
	if err := inner.Count(ctx, count, g); err != nil {
		return err
	}
	inner.Trace = func(keys []uint64, count float64, at []int32, round int) {
		all := digits[keys[0]]
		t.Trace(all, count/float64(len(all)), at, round)
	}
	return inner.Count(ctx, count, g)
}
