package kernel

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// rule makes a kernel from others, entry by entry. A new way of combining
// kernels is a rule and an operator that builds a [composite] with it.
type rule interface {
	// usesDiagonals reports whether combine reads Own and Others.
	usesDiagonals() bool
	// combine replaces the Cross of the first part by the kernel's row.
	combine(parts []partRow)
	// slopes divides the change of one entry between the parts, for explanations:
	// from the parts' values at from to those at to, the entry changes by about
	// Σ slope·change. It writes a slope for each value of each part, over zeros.
	slopes(from, to, slopes []partEntry)
}

// partRow is one part's kernel k of a graph G with some graphs H.
type partRow struct {
	Cross  []float64 // k(G, H)
	Own    float64   // k(G, G)
	Others []float64 // k(H, H)
}

// partEntry is a [partRow] for a single H.
type partEntry struct{ Cross, Own, Other float64 }

// composite is the node of a rule.
type composite struct {
	opaque
	rule  rule
	parts []node
}

// normalized returns the node under the kernel's normalisation.
func (c *composite) normalized(k *Kernel) node {
	if !k.normalize {
		return c
	}
	return &composite{c.opaque, cosine{}, []node{c}}
}

func (c *composite) leaves() (all []leaf) {
	for _, part := range c.parts {
		all = append(all, part.leaves()...)
	}
	return all
}

type compositeSide struct {
	rule      rule
	size      int
	parts     []side
	diagonals [][]float64 // by part, if the rule uses them
}

func (c *composite) side(ctx context.Context, b *batch) (side, error) {
	s := &compositeSide{rule: c.rule, size: b.size}
	for _, part := range c.parts {
		own, err := part.side(ctx, b)
		if err != nil {
			return nil, err
		}
		s.parts = append(s.parts, own)
	}
	var err error
	if c.rule.usesDiagonals() {
		s.diagonals, err = s.partDiagonals(ctx)
	}
	return s, err
}

func (s *compositeSide) partDiagonals(ctx context.Context) (all [][]float64, err error) {
	if s.diagonals != nil {
		return s.diagonals, nil
	}
	all = make([][]float64, len(s.parts))
	for p, part := range s.parts {
		if all[p], err = part.diagonal(ctx); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (s *compositeSide) diagonal(ctx context.Context) ([]float64, error) {
	selves, err := s.partDiagonals(ctx)
	if err != nil {
		return nil, err
	}
	diagonal, rows, cross := make([]float64, s.size), make([]partRow, len(selves)), make([]float64, len(selves))
	for i := range diagonal {
		for p, self := range selves {
			cross[p] = self[i]
			rows[p] = partRow{cross[p : p+1], self[i], self[i : i+1]}
		}
		s.rule.combine(rows)
		diagonal[i] = cross[0]
	}
	return diagonal, nil
}

var errOverflow = errors.New("its kernel overflows a float64; normalise the parts")

func (s *compositeSide) rows(w *bandReader, right side) rowFunc {
	other := right.(*compositeSide)
	computers, rows, scratch := make([]rowFunc, len(s.parts)), make([]partRow, len(s.parts)), make([][]float64, len(s.parts))
	for p, part := range s.parts {
		computers[p] = part.rows(w, other.parts[p])
	}
	return func(i int, dst []float64) error {
		for p, compute := range computers {
			rows[p].Cross = dst
			if p > 0 {
				rows[p].Cross = run.Resize(&scratch[p], len(dst))
			}
			if s.diagonals != nil {
				rows[p].Own, rows[p].Others = s.diagonals[p][i], other.diagonals[p][:len(dst)]
			}
			if err := compute(i, rows[p].Cross); err != nil {
				return err
			}
		}
		s.rule.combine(rows)
		if sum := floats.Sum(dst); math.IsNaN(sum - sum) {
			return &graph.Error{Graph: i, Err: errOverflow}
		}
		return nil
	}
}

// cosine is the rule that normalises a composite.
type cosine struct{}

func (cosine) usesDiagonals() bool { return true }

func (cosine) combine(parts []partRow) {
	k := parts[0]
	for j, x := range k.Cross {
		if x > 0 && x == k.Own && x == k.Others[j] {
			k.Cross[j] = 1
		} else {
			k.Cross[j] *= inverseNorms(k.Own, k.Others[j])
		}
	}
}

func (cosine) slopes(_, to, slopes []partEntry) {
	slopes[0].Cross = inverseNorms(to[0].Own, to[0].Other)
}

func inverseNorms(a, b float64) float64 {
	if a <= 0 || b <= 0 {
		return 0
	}
	return 1 / (math.Sqrt(a) * math.Sqrt(b))
}

// fixed serves the operators that learn nothing.
type fixed struct{}

func (fixed) learn(context.Context, *Kernel, []node, *graph.Collection) error { return nil }
