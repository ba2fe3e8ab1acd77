package feature

import (
	"cmp"
	"context"
	"math"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
)

func init() { Register("Propagation", NewPropagation) }

// NewPropagation returns the kernel with its default parameters.
func NewPropagation() *Propagation {
	return &Propagation{Rounds: 3, Width: 1e-5, AttributeWidth: 1, Attributes: true}
}

// Propagation is the propagation kernel of Neumann, Garnett, Bauckhage and
// Kersting (2016). Each vertex starts with the distribution that is certain of
// its label, and each round replaces it by the mean over its successors. In
// rounds 0 to Rounds, vertices are counted by a hash of their distribution p,
// ⌊(a·p + b) / Width⌋ with a standard Cauchy, which respects total variation.
//
// Hashing is linear, so only the one number a·p is spread, however many labels
// there are, in time O(Rounds²·m).
//
// Standardised attributes spread in the same way. Each is binned by itself, with
// AttributeWidth, and the bins join the first hash. The paper spreads a Gaussian
// mixture per vertex and samples its density; here the mixture's mean stands for it.
type Propagation struct {
	Rounds         int     `json:"n_iter"`
	Width          float64 `json:"width"`
	AttributeWidth float64 `json:"attribute_width"`
	Attributes     bool    `json:"attributes"` // use them if the graphs have them
	Seed           uint64  `json:"random_state"`

	Nodes graph.Standard `json:"fitted_nodes,omitzero"`
}

// Check implements [Map].
func (m *Propagation) Check() error {
	return cmp.Or(check.Rounds(m.Rounds), check.Positive("width", m.Width), check.Positive("attribute_width", m.AttributeWidth), m.Nodes.Check())
}

// Fit implements [Fitter].
func (m *Propagation) Fit(_ context.Context, src *graph.Source) error {
	m.Nodes = graph.Standard{}
	if m.Attributes {
		m.Nodes = graph.Standardize(src.NodeAttributes)
	}
	return nil
}

// Need implements [Needer].
func (m *Propagation) Need(needs *graph.Needs) {
	needs.EdgeLabels, needs.NodeAttributes = false, m.Nodes.Dim()
}

// Depth implements [Refiner].
func (m *Propagation) Depth() *int { return &m.Rounds }

// Counter implements [Map].
func (m *Propagation) Counter() Counter {
	var (
		x, columns, p, next []float64
		keys                []uint64
	)
	dim := m.Nodes.Dim()
	return tally.Trusted(func(_ context.Context, g *graph.Graph, t *tally.Sheet) error {
		x = m.Nodes.Apply(x[:0], g.NodeAttributes)
		for i := range run.Resize(&columns, len(x)) {
			columns[i] = x[i%g.N*dim+i/g.N]
		}
		run.Resize(&p, g.N)
		run.Resize(&next, g.N)
		run.Resize(&keys, g.N)
		for round := 0; round <= m.Rounds && t.Round(round) == nil; round++ {
			seed := color.Join(m.Seed, uint64(round))
			join := func(values []float64, width float64, number int) {
				offset := color.Uniform(color.Join(seed, uint64(number)))
				for v, value := range values {
					keys[v] = color.Join(keys[v], color.Real(math.Floor(value/width+offset)))
				}
			}
			for v, label := range g.Labels {
				p[v], keys[v] = color.Cauchy(color.Join(seed, label)), seed
			}
			for step := 0; step < round && t.Err() == nil; step++ {
				spread(g, p, next)
				p, next = next, p
			}
			join(p, m.Width, 0)
			for d := range dim {
				column := columns[d*g.N:][:g.N]
				join(column, m.AttributeWidth, 1+d)
				spread(g, column, next)
				copy(column, next)
			}
			t.AddVertices(keys)
		}
		return t.Err()
	})
}

// spread sets next to the mean of p over each vertex's successors. A vertex
// without any keeps its value.
func spread(g *graph.Graph, p, next []float64) {
	for v, own := range p {
		var sum, count float64
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			if g.Follows(a) {
				sum += p[g.Head[a]] - own
				count++
			}
		}
		next[v] = own + sum/max(1, count)
	}
}
