package feature

import (
	"cmp"
	"context"
	"errors"
	"math"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
)

func init() { Register("HashGraphKernel", NewHashGraph) }

// NewHashGraph returns the kernel with its default parameters.
func NewHashGraph() *HashGraph {
	return &HashGraph{Base: NewWeisfeilerLeman(), Hashes: 20, Hashing: "lsh", Width: 1}
}

// HashGraph is the hash graph kernel (Algorithm 1): the mean of the Base kernel
// over Hashes random functions, each of which turns the standardised attributes
// x of vertices and edges into labels, joined to those they have.
//
//	"lsh":     ⌊(a·x + b) / Width⌋, with a standard normal and b uniform in [0, Width)
//	"binning": ⌊(x_d − u_d) / Width⌋ for every dimension d, with u_d uniform in [0, Width)
type HashGraph struct {
	Base    Map     `json:"-"`
	Hashes  int     `json:"n_hashes"`
	Hashing string  `json:"hashing"`
	Width   float64 `json:"width"`
	// Independent draws a function for each vertex and edge (Definition 3.2.3).
	Independent bool `json:"independent"`
	// Separate runs Base on the labels and on the hashes apart, and adds the two.
	Separate bool   `json:"separate"`
	Seed     uint64 `json:"random_state"`
	// Weighted hashes the edges' weights in place of their attributes.
	Weighted bool `json:"weighted"`

	Nodes graph.Standard `json:"fitted_nodes,omitzero"`
	Edges graph.Standard `json:"fitted_edges,omitzero"`
}

// Inner implements [Framework].
func (m *HashGraph) Inner() *Map { return &m.Base }

// Check implements [Map].
func (m *HashGraph) Check() error {
	if m.Independent && m.Hashing == "lsh" {
		return errors.New(`independent=True needs hashing="binning": independent projections would compare only the attributes' lengths`)
	}
	if m.Weighted && m.Edges.Dim() > 1 {
		return errors.New("weights have one fitted mean")
	}
	return cmp.Or(check.Within("n_hashes", m.Hashes, 1, check.MaxRepeats), check.OneOf("hashing", m.Hashing, "lsh", "binning"),
		check.Positive("width", m.Width), m.Nodes.Check(), m.Edges.Check())
}

// Fit implements [Fitter].
func (m *HashGraph) Fit(_ context.Context, src *graph.Source) error {
	edges := *src.Collection
	if m.Weighted {
		if err := (graph.Needs{Weights: true}).Check(&edges); err != nil {
			return err
		}
		edges.EdgeAttributes = graph.Attributes{Dim: 1, Data: src.AllWeights()}
	}
	m.Nodes, m.Edges = graph.Standardize(src.NodeAttributes), edges.StandardizeEdges()
	if m.Nodes.Dim()+m.Edges.Dim() == 0 && src.NodeStart[src.Len()] > 0 {
		return errors.New("HashGraphKernel needs vertex or edge attributes, and these graphs have none; supply them, or use its base kernel alone")
	}
	return nil
}

// Need implements [Needer].
func (m *HashGraph) Need(needs *graph.Needs) {
	needs.NodeAttributes, needs.EdgeAttributes = m.Nodes.Dim(), m.Edges.Dim()
	if m.Weighted {
		needs.EdgeAttributes, needs.Weights = 0, true
	}
}

// Cost implements [Coster].
func (m *HashGraph) Cost(g *graph.Graph) (Cost, error) {
	cost, err := CostOf(m.Base, g)
	cost.Work *= float64(m.Hashes)
	return cost, err
}

// maxCopies keeps the weight of a folded feature, times its copies, within 16 bits.
const maxCopies = 500

// Counter implements [Map].
func (m *HashGraph) Counter() Counter {
	count := m.Base.Counter()
	nodes := attributeHasher{HashGraph: m, standard: m.Nodes, seed: color.Join(m.Seed, 0)}
	edges := attributeHasher{HashGraph: m, standard: m.Edges, seed: color.Join(m.Seed, 1)}
	var hashed graph.Graph
	return tally.Trusted(func(_ context.Context, g *graph.Graph, t *tally.Sheet) error {
		scale := t.Scale() / float64(m.Hashes)
		given := g.Stored
		if m.Separate { // the labels are the same for all functions, so count them once
			for done := 0; done < m.Hashes; done += maxCopies {
				if err := t.Pass(count, g, -1-done, min(maxCopies, m.Hashes-done), scale); err != nil {
					return err
				}
			}
			given.EdgeLabels = nil
		}
		nodes.load(given.NodeAttributes)
		if m.Weighted {
			edges.load(graph.Attributes{Dim: 1, Data: g.Weights})
		} else {
			edges.load(g.EdgeAttributes)
		}
		if m.Independent {
			identify(g, &nodes, &edges)
		}
		for i := range m.Hashes {
			given.NodeLabels = nodes.labels(i, g.N, g.NodeLabels)
			if m.Edges.Dim() > 0 {
				given.EdgeLabels = edges.labels(i, len(g.From), g.EdgeLabels)
			}
			if i == 0 || m.Edges.Dim() > 0 {
				hashed.Set(given)
			} else {
				hashed.Relabel(given.NodeLabels)
			}
			if err := t.Pass(count, &hashed, i, 1, scale); err != nil {
				return err
			}
		}
		return nil
	})
}

// attributeHasher hashes the attributes of one graph's vertices, or of its edges.
type attributeHasher struct {
	*HashGraph
	standard graph.Standard
	seed     uint64

	x      []float64   // standardised
	items  []uint64    // with Independent, what seeds each item's function
	draws  [][]float64 // per function: a and b, or u
	result []uint64
}

func (h *attributeHasher) load(a graph.Attributes) { h.x = h.standard.Apply(h.x[:0], a) }

// identify seeds each item's function by its place and the whole graph's content.
func identify(g *graph.Graph, nodes, edges *attributeHasher) {
	content := g.Fingerprint()
	for _, x := range nodes.x {
		content = color.Join(content, color.Real(x))
	}
	for e := range run.Resize(&edges.items, len(g.From)) {
		edges.items[e] = uint64(min(g.From[e], g.To[e]))<<32 | uint64(max(g.From[e], g.To[e]))
		own := edges.items[e]
		for _, x := range edges.x[e*edges.standard.Dim():][:edges.standard.Dim()] {
			own = color.Join(own, color.Real(x))
		}
		if !g.Directed && g.From[e] != g.To[e] {
			own *= 2 // as the two arcs that it equals
		}
		content += own
	}
	for v := range run.Resize(&nodes.items, g.N) {
		nodes.items[v] = color.Join(content, uint64(v))
	}
	for e, ends := range edges.items {
		edges.items[e] = color.Join(content, ends)
	}
}

// function returns the random numbers of function i.
func (h *attributeHasher) function(i int) []float64 {
	if i < len(h.draws) {
		return h.draws[i]
	}
	dim := h.standard.Dim()
	draws := make([]float64, dim+1)
	for d := range draws {
		if c := color.Join(color.Join(h.seed, uint64(i)), uint64(d)); h.Hashing == "lsh" && d < dim {
			draws[d] = color.Normal(c)
		} else {
			draws[d] = color.Uniform(c)
		}
	}
	if i*dim < 1<<20 {
		h.draws = append(h.draws, draws)
	}
	return draws
}

// labels returns the labels of n items under function i.
func (h *attributeHasher) labels(i, n int, own []uint64) []uint64 {
	dim, draws := h.standard.Dim(), h.function(i)
	for item := range run.Resize(&h.result, n) {
		label, x := graph.NoLabel, h.x[item*dim:][:dim]
		if !h.Separate && len(own) > 0 {
			label = own[item]
		}
		if h.Hashing == "lsh" {
			var dot float64
			for d, a := range draws[:dim] {
				dot += a * x[d]
			}
			h.result[item] = color.Join(label, color.Real(math.Floor(dot/h.Width+draws[dim])))
			continue
		}
		for d, u := range draws[:dim] {
			if h.Independent {
				u = color.Uniform(color.Join(h.items[item]^h.seed, uint64(i*dim+d)))
			}
			label = color.Join(label, color.Real(math.Floor(x[d]/h.Width-u)))
		}
		h.result[item] = label
	}
	return h.result
}
