package pairwise

import (
	"cmp"
	"context"
	"math"
	"slices"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/simd"
)

// VertexKernel is k_V of eq. 3.3: two vertices with equal labels compare as
// exp(−Gamma·‖x − x'‖²) on their attributes, and others as 0. Where the graphs
// have no attributes it is 1 for equal labels, and the kernel has finite features.
type VertexKernel struct {
	Gamma       *float64 `json:"gamma"` // nil means one over the attributes' dimension
	Standardize bool     `json:"standardize"`

	Nodes graph.Standard `json:"fitted_nodes,omitzero"`
}

func (k *VertexKernel) check() error { return cmp.Or(checkGamma("gamma", k.Gamma), k.Nodes.Check()) }

func checkGamma(name string, gamma *float64) error {
	if gamma == nil || *gamma == 0 {
		return nil
	}
	return check.Positive(name, *gamma)
}

// gammaFor returns gamma, or its default for these attributes.
func gammaFor(gamma *float64, attributes graph.Standard) float64 {
	if gamma != nil {
		return *gamma
	}
	return 1 / float64(attributes.Dim())
}

// Fit implements [feature.Fitter].
func (k *VertexKernel) Fit(_ context.Context, src *graph.Source) error {
	k.Nodes = k.inUse(graph.Standardize(src.NodeAttributes))
	return nil
}

// inUse returns s or, without Standardize, makes it one that changes nothing.
func (k *VertexKernel) inUse(s graph.Standard) graph.Standard {
	for d := 0; !k.Standardize && d < s.Dim(); d++ {
		s.Mean[d], s.Deviation[d] = 0, 1
	}
	return s
}

// Need implements [feature.Needer].
func (k *VertexKernel) Need(needs *graph.Needs) { needs.NodeAttributes = k.Nodes.Dim() }

// withoutAttributes returns m if the graphs have no attributes, and otherwise nil.
func (k *VertexKernel) withoutAttributes(m feature.Map) feature.Map {
	if k.Nodes.Dim() > 0 {
		return nil
	}
	return m
}

// vertexSummary holds a graph's vertices by label, in panels for simd.Tile.
type vertexSummary []vertexGroup

type vertexGroup struct {
	label  uint64
	panels []vertexPanel
}

type vertexPanel struct {
	size       int
	attributes []float64
	structure  []float64 // what k_W compares
}

func (s vertexSummary) Bytes() (bytes int) {
	for _, group := range s {
		for _, p := range group.panels {
			bytes += 8 * (8 + len(p.attributes) + len(p.structure))
		}
	}
	return bytes
}

// groupByLabel returns the vertices of each label, in order of label.
func groupByLabel(g *graph.Graph) (groups [][]int32) {
	order := make([]int32, g.N)
	for v := range order {
		order[v] = int32(v)
	}
	slices.SortStableFunc(order, func(u, v int32) int { return cmp.Compare(g.Labels[u], g.Labels[v]) })
	first := 0
	for i, v := range order {
		if i+1 == g.N || g.Labels[order[i+1]] != g.Labels[v] {
			groups, first = append(groups, order[first:i+1]), i+1
		}
	}
	return groups
}

// merge visits the pairs of equal keys in two lists that are sorted by distinct keys.
func merge[T any](a, b []T, key func(*T) uint64, visit func(i, j int)) {
	for i, j := 0, 0; i < len(a) && j < len(b); {
		x, y := key(&a[i]), key(&b[j])
		if x == y {
			visit(i, j)
		}
		if x <= y {
			i++
		}
		if y <= x {
			j++
		}
	}
}

// summarize packs the attributes of g with a row of structure for each vertex.
func (k *VertexKernel) summarize(g *graph.Graph, structure graph.Attributes) Summary {
	attributes := graph.Attributes{Dim: k.Nodes.Dim(), Data: k.Nodes.Apply(nil, g.NodeAttributes)}
	interleave := func(rows graph.Attributes, vertices []int32) []float64 {
		panel := make([]float64, simd.Panel*rows.Dim)
		for i, v := range vertices {
			for d, x := range rows.Row(int(v)) {
				panel[d*simd.Panel+i] = x
			}
		}
		return panel
	}
	var s vertexSummary
	for _, vertices := range groupByLabel(g) {
		group := vertexGroup{label: g.Labels[vertices[0]]}
		for part := range slices.Chunk(vertices, simd.Panel) {
			group.panels = append(group.panels, vertexPanel{len(part), interleave(attributes, part), interleave(structure, part)})
		}
		s = append(s, group)
	}
	return s
}

// comparer returns eq. 3.3, where weigh adds k_W for two panels to a tile of zeros.
func (k *VertexKernel) comparer(weigh func(tile, a, b []float64)) func(context.Context, Summary, Summary) (float64, error) {
	gamma := gammaFor(k.Gamma, k.Nodes)
	const area = simd.Panel * simd.Panel
	tiles := make([]float64, 2*area)
	weights, distances := tiles[:area], tiles[area:]
	return func(ctx context.Context, first, second Summary) (sum float64, _ error) {
		a, b := first.(vertexSummary), second.(vertexSummary)
		merge(a, b, func(g *vertexGroup) uint64 { return g.label }, func(i, j int) {
			for _, p := range a[i].panels {
				if ctx.Err() != nil {
					return
				}
				for _, q := range b[j].panels {
					clear(tiles)
					weigh(weights, p.structure, q.structure)
					simd.Tile(simd.Distance, distances, simd.Panel, p.attributes, q.attributes)
					for u := range p.size {
						for v, w := range weights[u*simd.Panel:][:q.size] {
							if exponent := gamma * distances[u*simd.Panel+v]; w != 0 && exponent < 700 {
								sum += w * math.Exp(-exponent)
							}
						}
					}
				}
			}
		})
		return sum, ctx.Err()
	}
}
