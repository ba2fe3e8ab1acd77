package pairwise

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
	"lemango/gonative/subgraph"
)

func init() { Register("SubgraphMatching", NewSubgraphMatching) }

// NewSubgraphMatching returns the kernel with its default parameters.
func NewSubgraphMatching() *SubgraphMatching {
	return &SubgraphMatching{Size: 5, VertexKernel: VertexKernel{Standardize: true}}
}

// SubgraphMatching is the connected subgraph matching kernel of Kriege and Mutzel (2012):
//
//	k(G, G') = Σ_φ Weights[|φ| − 1] · Π_v k_V(v, φ(v)) · Π_uv k_E(uv, φ(u)φ(v)),
//
// over the isomorphisms φ between connected induced subgraphs of up to Size
// vertices. Here k_V is the [VertexKernel], and k_E is its like for edges.
//
// The paper lists cliques in the product of the two graphs. We list each graph's
// subgraphs once, by type, so that a pair takes a few multiplications for each φ.
// Without attributes even that is spared: the kernel is Σ c·c'·automorphisms over
// the counts of the types.
type SubgraphMatching struct {
	Size    int       `json:"size"`
	Weights []float64 `json:"weights"` // nil means 1 for each size
	VertexKernel
	EdgeGamma *float64 `json:"edge_gamma"` // nil means one over the attributes' dimension

	Edges graph.Standard `json:"fitted_edges,omitzero"`
}

// Check implements [Method].
func (m *SubgraphMatching) Check() error {
	if m.Weights != nil && (len(m.Weights) != m.Size || slices.ContainsFunc(m.Weights, func(w float64) bool { return !(w >= 0 && w <= 1e100) })) {
		return fmt.Errorf("weights must have a number from 0 to 1e100 for each size from 1 to %d, but are %v", m.Size, m.Weights)
	}
	return cmp.Or(check.Within("size", m.Size, 1, subgraph.MaxOrdered), m.check(), checkGamma("edge_gamma", m.EdgeGamma), m.Edges.Check())
}

// Fit implements [feature.Fitter].
func (m *SubgraphMatching) Fit(ctx context.Context, src *graph.Source) error {
	m.Edges = m.inUse(src.StandardizeEdges())
	return m.VertexKernel.Fit(ctx, src)
}

// Need implements [feature.Needer].
func (m *SubgraphMatching) Need(needs *graph.Needs) {
	needs.NodeAttributes, needs.EdgeAttributes = m.Nodes.Dim(), m.Edges.Dim()
}

// The most steps for one graph. With attributes, each of its comparisons takes about as many.
const (
	maxCountedSubgraphs = 3e8
	maxMatches          = 2e9
)

// Cost implements [feature.Coster].
func (m *SubgraphMatching) Cost(g *graph.Graph) (feature.Cost, error) {
	sets, limit := subgraph.AtLeastConnected(g, m.Size), 1e6
	if m.Finite() != nil {
		limit = maxCountedSubgraphs
	}
	if sets > limit {
		return feature.Cost{}, fmt.Errorf("%w: it has at least %.3g connected subgraphs of %d vertices, and the limit is %.3g; lower size", run.ErrTooLarge, sets, m.Size, limit)
	}
	return feature.Cost{Work: 50 * sets}, nil
}

// eachSubgraph visits the connected subgraphs of the sizes that have a weight, until the first error.
func (m *SubgraphMatching) eachSubgraph(ctx context.Context, g *graph.Graph, visit func(set []int32, weight float64) error) error {
	for size := 1; size <= m.Size; size++ {
		weight := 1.0
		if m.Weights != nil {
			weight = m.Weights[size-1]
		}
		if weight == 0 {
			continue
		}
		for set := range subgraph.Connected(g, size) {
			if err := cmp.Or(visit(set, weight), ctx.Err()); err != nil {
				return err
			}
		}
	}
	return nil
}

// Finite implements [Method].
func (m *SubgraphMatching) Finite() feature.Map {
	if m.Edges.Dim() > 0 {
		return nil
	}
	return m.withoutAttributes(&subgraphCounts{m})
}

// subgraphCounts counts each subgraph by the root of its weight times its automorphisms.
type subgraphCounts struct{ *SubgraphMatching }

func (m *subgraphCounts) Counter() feature.Counter {
	var orderer subgraph.Orderer
	return tally.Trusted(func(ctx context.Context, g *graph.Graph, t *tally.Sheet) error {
		return m.eachSubgraph(ctx, g, func(set []int32, weight float64) error {
			form := orderer.Form(g, set)
			t.Add(form.Type, math.Sqrt(weight*float64(len(form.Orders))), set...)
			return t.Err()
		})
	})
}

// matchSummary holds a graph's subgraphs as lists of items: its vertices, and
// after them its arcs if those have attributes.
type matchSummary struct {
	vertices, arcs graph.Attributes // scaled, so that items compare as exp(−‖x − x'‖²)
	n, items       int
	types          []subgraphType // in order of their keys
}

type subgraphType struct {
	key    uint64
	weight float64
	width  int     // items per subgraph
	once   []int32 // each subgraph in one canonical order
	all    []int32 // and in all of them
}

func (s *matchSummary) Bytes() int {
	bytes := 8 * (len(s.vertices.Data) + len(s.arcs.Data))
	for _, t := range s.types {
		bytes += 72 + 4*(cap(t.once)+cap(t.all))
	}
	return bytes
}

// Summarize implements [Method].
func (m *SubgraphMatching) Summarize(ctx context.Context, g *graph.Graph) (Summary, error) {
	s := &matchSummary{vertices: graph.Attributes{Dim: m.Nodes.Dim(), Data: m.Nodes.Apply(nil, g.NodeAttributes)}, n: g.N, items: g.N}
	floats.Scale(math.Sqrt(gammaFor(m.Gamma, m.Nodes)), s.vertices.Data)
	if m.Edges.Dim() > 0 {
		s.arcs, s.items = m.arcAttributes(g), g.N+len(g.Head)
	}
	var (
		orderer subgraph.Orderer
		matches float64 // of the graph with itself
	)
	types := map[uint64]*subgraphType{}
	err := m.eachSubgraph(ctx, g, func(set []int32, weight float64) error {
		form := orderer.Form(g, set)
		t := types[form.Type]
		if t == nil {
			t = &subgraphType{key: form.Type, weight: weight}
			types[form.Type] = t
		}
		before := len(t.all)
		for _, order := range form.Orders {
			t.all = s.appendItems(t.all, set, order, &orderer)
		}
		t.width = (len(t.all) - before) / len(form.Orders)
		t.once = append(t.once, t.all[before:][:t.width]...)
		matches += float64(before+len(t.all)) / float64(t.width)
		if matches > maxMatches {
			return fmt.Errorf("%w: its subgraphs match its own in over %.3g ways; lower size", run.ErrTooLarge, maxMatches)
		}
		return nil
	})
	for _, key := range slices.Sorted(maps.Keys(types)) {
		s.types = append(s.types, *types[key])
	}
	return s, err
}

// appendItems lists a subgraph's vertices in an order, and then any arcs from earlier to later ones.
func (s *matchSummary) appendItems(items, set []int32, order subgraph.Order, orderer *subgraph.Orderer) []int32 {
	for _, i := range order[:len(set)] {
		items = append(items, set[i])
	}
	for later := 0; s.arcs.Dim > 0 && later < len(set); later++ {
		for _, i := range order[:later] {
			if a := orderer.Arcs[i][order[later]]; a >= 0 {
				items = append(items, int32(s.n)+a)
			}
		}
	}
	return items
}

// arcAttributes gives each arc the mean attributes of the given edges that run along
// it, and then of those that run against it. Each half bears half of the distance.
func (m *SubgraphMatching) arcAttributes(g *graph.Graph) graph.Attributes {
	dim, scale := m.Edges.Dim(), math.Sqrt(gammaFor(m.EdgeGamma, m.Edges)/2)
	given := graph.Attributes{Dim: dim, Data: m.Edges.Apply(nil, g.EdgeAttributes)}
	along := map[[2]int32][]int{}
	for e, u := range g.From {
		v := g.To[e]
		along[[2]int32{u, v}] = append(along[[2]int32{u, v}], e)
		if !g.Directed {
			along[[2]int32{v, u}] = append(along[[2]int32{v, u}], e)
		}
	}
	arcs := graph.Attributes{Dim: 2 * dim, Data: make([]float64, 2*dim*len(g.Head))}
	for u := range int32(g.N) {
		for a := g.Start[u]; a < g.Start[u+1]; a++ {
			for half, edges := range [][]int{along[[2]int32{u, g.Head[a]}], along[[2]int32{g.Head[a], u}]} {
				for _, e := range edges {
					floats.AddScaled(arcs.Row(int(a))[half*dim:][:dim], scale/float64(len(edges)), given.Row(e))
				}
			}
		}
	}
	return arcs
}

// Comparer implements [Method].
func (*SubgraphMatching) Comparer() func(context.Context, Summary, Summary) (float64, error) {
	var table []float64 // the kernel of each item of one graph with each of the other
	return func(ctx context.Context, first, second Summary) (sum float64, _ error) {
		a, b := first.(*matchSummary), second.(*matchSummary)
		if err := run.Reserve(ctx, 8*float64(a.items)*float64(b.items), "comparing all vertices and edges", "use HashGraphKernel"); err != nil {
			return 0, err
		}
		run.Resize(&table, a.items*b.items)
		for i := 0; i < a.items && ctx.Err() == nil; i++ {
			if row := table[i*b.items:][:b.items]; i < a.n {
				gaussians(row[:b.n], a.vertices.Row(i), b.vertices)
			} else {
				gaussians(row[b.n:], a.arcs.Row(i-a.n), b.arcs)
			}
		}
		merge(a.types, b.types, func(t *subgraphType) uint64 { return t.key }, func(i, j int) {
			t := &a.types[i]
			for items := range slices.Chunk(t.once, t.width) {
				if ctx.Err() == nil {
					sum += t.weight * sumOfProducts(table, b.items, items, b.types[j].all)
				}
			}
		})
		return sum, ctx.Err()
	}
}

// gaussians compares x with each of others. It drops values so small that their products would be slow.
func gaussians(row, x []float64, others graph.Attributes) {
	for j := range row {
		var squared float64
		for d, y := range others.Row(j) {
			squared += (x[d] - y) * (x[d] - y)
		}
		row[j] = 0
		if squared < 100 {
			row[j] = math.Exp(-squared)
		}
	}
}

// sumOfProducts matches one list of items with each of several lists.
func sumOfProducts(table []float64, width int, items, others []int32) (sum float64) {
	for ; len(others) >= len(items); others = others[len(items):] {
		product := 1.0
		for i, item := range items {
			product *= table[int(item)*width+int(others[i])]
		}
		sum += product
	}
	return sum
}
