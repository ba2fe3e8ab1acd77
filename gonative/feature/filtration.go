package feature

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"sync"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/gram"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
)

func init() { Register("FiltrationKernel", NewFiltration) }

// NewFiltration returns the kernel with its default parameters.
func NewFiltration() *Filtration {
	return &Filtration{Base: NewWeisfeilerLeman(), Weights: "degree", Steps: new(3), Gamma: 1, WalkLength: 3}
}

// Filtration is the graph filtration kernel of Schulz, Welke and Wrobel (2022).
// Level i of a graph has all vertices and the edges of weight at least a_i; the
// last level is the whole graph. A feature f of Base gets the histogram H_f of
// its counts on the levels, of mass m_f, and
//
//	k(G, G') = Σ_f m_f · m'_f · exp(−Gamma · W(H_f / m_f, H'_f / m'_f)),
//
// where W is the cost of transport between levels placed at their thresholds,
// rescaled to span [0, 1]. Its counter emits those histograms, in time linear
// in the levels and in the cost of Base.
type Filtration struct {
	Base Map `json:"-"`
	// Weights is "degree", "core" or "triangles" for the larger such number of an
	// edge's ends; "walks" for the walks between them of up to WalkLength edges;
	// or "edge" for the graphs' own.
	Weights    string `json:"weights"`
	WalkLength int    `json:"walk_length"`
	// Steps is the number of thresholds that Fit picks by k-means; nil takes all weights.
	Steps *int `json:"n_steps"`
	// Thresholds, if given, are used instead.
	Thresholds []float64 `json:"thresholds"`
	Gamma      float64   `json:"gamma"`
	// Ascending adds light edges first.
	Ascending bool `json:"ascending"`

	// Levels holds the thresholds in use, in the order of the levels.
	Levels []float64 `json:"fitted_thresholds,omitempty"`
}

// Inner implements [Framework].
func (m *Filtration) Inner() *Map { return &m.Base }

// Check implements [Map].
func (m *Filtration) Check() error {
	for i := 1; i < len(m.Levels); i++ {
		if a, b := m.Levels[i-1], m.Levels[i]; a == b || (a < b) != m.Ascending {
			return errors.New("the fitted thresholds are not in order")
		}
	}
	switch {
	case !(m.Gamma >= 0) || math.IsInf(m.Gamma, 0):
		return fmt.Errorf("gamma must be finite and not negative, not %v", m.Gamma)
	case m.Steps != nil && *m.Steps < 1:
		return fmt.Errorf("n_steps must be at least 1, not %d", *m.Steps)
	case m.Thresholds != nil && len(m.Thresholds) == 0, slices.ContainsFunc(m.Thresholds, func(a float64) bool { return math.IsNaN(a - a) }):
		return errors.New("thresholds must be one or more finite numbers")
	}
	return cmp.Or(check.OneOf("weights", m.Weights, "degree", "core", "triangles", "walks", "edge"), check.Within("walk_length", m.WalkLength, 1, check.MaxRepeats))
}

// Need implements [Needer].
func (m *Filtration) Need(needs *graph.Needs) { needs.Weights = m.Weights == "edge" }

// Fit implements [Fitter]. Each threshold is the last weight of its cluster to be added.
func (m *Filtration) Fit(ctx context.Context, src *graph.Source) error {
	var needs graph.Needs
	m.Need(&needs)
	if err := needs.Check(src.Collection); err != nil {
		return err
	}
	arcs, err := map[float64]float64{}, error(nil)
	for _, a := range m.Thresholds {
		arcs[a] = 1
	}
	if m.Thresholds == nil {
		if arcs, err = m.arcsByWeight(ctx, src); err != nil {
			return err
		}
	}
	m.Levels = slices.Sorted(maps.Keys(arcs))
	if !m.Ascending {
		slices.Reverse(m.Levels)
	}
	if m.Thresholds != nil || m.Steps == nil || len(m.Levels) <= *m.Steps {
		return nil
	}
	if err := run.Reserve(ctx, 4*float64(*m.Steps+16)*float64(len(arcs)), "picking thresholds", "lower n_steps"); err != nil {
		return err
	}
	weights, masses := m.Levels, make([]float64, len(m.Levels))
	for i, w := range weights {
		masses[i] = arcs[w]
	}
	starts := algorithm.ClusterStarts(ctx, weights, masses, *m.Steps)
	if err := ctx.Err(); err != nil {
		return err
	}
	m.Levels = nil
	for _, end := range append(starts[1:], len(weights)) {
		m.Levels = append(m.Levels, weights[end-1])
	}
	return nil
}

// arcsByWeight counts the arcs of each weight; an undirected edge is two.
func (m *Filtration) arcsByWeight(ctx context.Context, src *graph.Source) (map[float64]float64, error) {
	var (
		mu    sync.Mutex
		parts []map[float64]float64
	)
	err := src.Each(ctx, func() func(int, *graph.Graph) error {
		w, part := algorithm.EdgeWeigher{Kind: m.Weights, WalkLength: m.WalkLength}, map[float64]float64{}
		mu.Lock()
		defer mu.Unlock()
		parts = append(parts, part)
		return func(_ int, g *graph.Graph) error {
			weights, err := w.Weigh(ctx, g)
			arcs := 2.0
			if g.Directed {
				arcs = 1
			}
			for e, weight := range weights {
				if g.From[e] != g.To[e] {
					part[weight] += arcs
				}
			}
			return err
		}
	})
	all := map[float64]float64{}
	for _, part := range parts {
		for weight, arcs := range part {
			all[weight] += arcs
		}
	}
	return all, err
}

// Joining implements [Joiner].
func (m *Filtration) Joining() Joining { return Joining{Counted: m, Join: gram.Transport(m.gaps())} }

// gaps returns Gamma times the distance from each level to the next.
func (m *Filtration) gaps() []float64 {
	gaps := make([]float64, max(0, len(m.Levels)-1))
	for i := range gaps {
		gaps[i] = m.Gamma * math.Abs((m.Levels[i]/2-m.Levels[i+1]/2)/(m.Levels[0]/2-m.Levels[len(gaps)]/2))
	}
	return gaps
}

// Cost implements [Coster].
func (m *Filtration) Cost(g *graph.Graph) (Cost, error) {
	cost, err := CostOf(m.Base, g)
	cost.Work *= float64(max(1, min(len(m.Levels), len(g.From))))
	return cost, err
}

// leveler returns a function, for one goroutine, that gives the first level of each given edge.
func (m *Filtration) leveler() func(ctx context.Context, g *graph.Graph) ([]int32, error) {
	w := algorithm.EdgeWeigher{Kind: m.Weights, WalkLength: m.WalkLength}
	var levels []int32
	return func(ctx context.Context, g *graph.Graph) ([]int32, error) {
		weights, err := w.Weigh(ctx, g)
		run.Zeros(&levels, len(weights))
		for e, weight := range weights {
			if g.From[e] != g.To[e] { // a self-loop is part of its vertex
				levels[e] = int32(sort.Search(max(0, len(m.Levels)-1), func(i int) bool {
					return weight == m.Levels[i] || (weight < m.Levels[i]) == m.Ascending
				}))
			}
		}
		return levels, err
	}
}

// EdgeLevels returns the first level on which each edge of the collection is present.
func (m *Filtration) EdgeLevels(ctx context.Context, graphs *graph.Collection) ([]int32, error) {
	src, err := graph.NewSource(ctx, graphs, graph.Labeling{})
	if err != nil {
		return nil, err
	}
	levels := make([]int32, len(graphs.From))
	return levels, src.Each(ctx, func() func(int, *graph.Graph) error {
		leveler := m.leveler()
		return func(i int, g *graph.Graph) error {
			own, err := leveler(ctx, g)
			copy(levels[graphs.EdgeStart[i]:], own)
			return err
		}
	})
}

// Counter implements [Map].
func (m *Filtration) Counter() Counter {
	count, leveler := m.Base.Counter(), m.leveler()
	h := histograms{width: max(1, len(m.Levels))}
	var (
		level   graph.Graph
		inner   *tally.Sheet
		subset  graph.Stored
		changes []bool
	)
	return tally.Trusted(func(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
		levels, err := leveler(ctx, g)
		if err != nil {
			return err
		}
		run.Zeros(&changes, h.width)
		for _, l := range levels {
			changes[l] = true
		}
		h.reset(ctx)
		if inner == nil {
			inner = t.Inner(h.add)
		}
		for h.to < h.width { // levels that add no edge to this graph repeat its counts
			for h.from, h.to = h.to, h.to+1; h.to < h.width && !changes[h.to]; {
				h.to++
			}
			subset.Keep(g.Stored, func(e int) bool { return int(levels[e]) <= h.from })
			level.Set(subset)
			if err := inner.Count(ctx, count, &level); err != nil {
				return err
			}
		}
		return h.emit(func(c *color.Counts) error { return t.Forward(c, inner) })
	})
}

// histograms collects the counts of each feature on each level, by round.
type histograms struct {
	ctx      context.Context
	width    int
	from, to int // the levels being counted
	rounds   []*roundHistograms
	ids      []int32
}

type roundHistograms struct {
	table color.Table
	color.Counts
}

func (h *histograms) reset(ctx context.Context) {
	h.ctx, h.from, h.to = ctx, 0, 0
	for _, r := range h.rounds {
		r.table.Reset()
		r.Values, r.Weights = r.Values[:0], r.Weights[:0]
	}
}

func (h *histograms) add(c *color.Counts) error {
	for len(h.rounds) <= c.Round {
		h.rounds = append(h.rounds, &roundHistograms{Counts: color.Counts{Round: len(h.rounds)}})
	}
	r := h.rounds[c.Round]
	r.table.Number(c.Keys, run.Resize(&h.ids, len(c.Keys)))
	fresh := r.table.Len() - len(r.Weights)
	if size := r.table.Len() * h.width; size > cap(r.Values) {
		if err := run.Reserve(h.ctx, 16*float64(size), "a histogram per feature", "lower n_steps"); err != nil {
			return err
		}
	}
	r.Values, r.Weights = append(r.Values, make([]float64, fresh*h.width)...), append(r.Weights, make([]uint16, fresh)...)
	for i, id := range h.ids {
		r.Weights[id] = c.Weight(i)
		for level := h.from; level < h.to; level++ {
			r.Values[int(id)*h.width+level] = c.Factor() * c.Values[i]
		}
	}
	return nil
}

func (h *histograms) emit(to func(*color.Counts) error) error {
	for _, r := range h.rounds {
		r.Keys = r.table.Keys
		if len(r.Keys) > 0 {
			if err := to(&r.Counts); err != nil {
				return err
			}
		}
	}
	return nil
}
