package feature

import (
	"context"
	"errors"
	"math"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/gram"
	"lemango/gonative/internal/tally"
)

func init() { Register("OptimalAssignment", NewOptimalAssignment) }

// NewOptimalAssignment returns the kernel with its default parameters.
func NewOptimalAssignment() *OptimalAssignment {
	return &OptimalAssignment{Base: NewWeisfeilerLeman()}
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

// Joining implements [Joiner].
func (m *OptimalAssignment) Joining() Joining {
	return Joining{Counted: m.Base, Join: gram.Minimum(), Finite: true}
}

// Counter implements [Map].
func (m *OptimalAssignment) Counter() Counter {
	count := m.Base.Counter()
	var inner *tally.Sheet
	var w unaryWriter
	return tally.Trusted(func(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
		if t.IsTracing() {
			return traceUnary(ctx, count, g, t)
		}
		if w.to != t {
			w.to, inner = t, t.Inner(w.write)
		}
		return inner.Recount(ctx, count, g, t.SameEdges())
	})
}

// unaryWriter adds the digits of counts to a sheet.
type unaryWriter struct {
	to     *tally.Sheet
	digits color.Counts
}

func (w *unaryWriter) write(c *color.Counts) error {
	if err := w.to.Round(c.Round); err != nil {
		return err
	}
	d := &w.digits
	for i, key := range c.Keys {
		if c.Values[i] != math.Trunc(c.Values[i]) {
			return errors.New("OptimalAssignment has finite features only where its base counts in whole numbers")
		}
		for digit := uint64(0); float64(digit) < c.Values[i]; digit++ {
			d.Keys, d.Values, d.Weights = append(d.Keys, color.Join(key, digit)), append(d.Values, 1), append(d.Weights, c.Weight(i))
			if len(d.Keys) == 1<<10 && w.flush() != nil {
				return w.to.Err()
			}
		}
	}
	return w.flush()
}

func (w *unaryWriter) flush() error {
	d := &w.digits
	w.to.AddWeighted(d.Keys, d.Values, d.Weights)
	d.Keys, d.Values, d.Weights = d.Keys[:0], d.Values[:0], d.Weights[:0]
	return w.to.Err()
}

// traceUnary gives each occurrence of a colour an equal part in all its digits.
func traceUnary(ctx context.Context, count Counter, g *graph.Graph, t *tally.Sheet) error {
	digits := map[uint64][]uint64{}
	err := t.Inner(func(c *color.Counts) error {
		for i, key := range c.Keys {
			for digit := range uint64(c.Values[i]) {
				digits[key] = append(digits[key], t.Column(color.Join(key, digit)))
			}
		}
		return nil
	}).Count(ctx, count, g)
	if err != nil {
		return err
	}
	return tally.Tracing(func(o tally.Occurrence) {
		o.Keys = digits[o.Keys[0]]
		o.Count /= float64(len(o.Keys))
		t.Trace(o)
	}).Count(ctx, count, g)
}
