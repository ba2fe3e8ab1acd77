package gnn

import (
	"cmp"
	"math"
	"slices"

	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
	"lemango/gonative/internal/tape"
)

// PATCHY-SAN, of Niepert, Ahmed and Kutzkov, "Learning convolutional neural networks
// for graphs" (2016). A labelling, here [encoder.ranks], orders the vertices. Each
// of the first w gets a receptive field: the k = 10 vertices nearest to it, ordered
// by distance and then by the labelling. With x_i(v) the input of the i-th of these,
//
//	f(v) = ReLU( Σ_i x_i(v)·W_i + b )
//
// The sequence of the f(v), padded with zeros, meets 8 filters over windows of ten,
// and a dense layer of 128. w is the training graphs' mean size.
//
// Vertices of equal rank have equal inputs, so a field needs no canonical form.
// Roots of equal rank are ordered by the ranks in their fields.
func init() {
	architectures["patchy-san"] = architecture{
		build: buildPatchySan, defaults: func(c *Config) { c.Width, c.Rate, c.WeightDecay = 16, 0.003, 1.5 },
		measure: measurePatchySan, prepare: preparePatchySan, labelsByDegree: true,
	}
}

const fieldSize = 10

type patchySan struct {
	input   vertexInput // all the W_i side by side
	bias    tape.Parameter
	windows convolution
}

// receptiveFields holds, for each root, v·fieldSize + i for the i-th vertex v of its field.
type receptiveFields struct {
	roots  []int32
	places simd.Lists
}

func measurePatchySan(m *Model, graphs *graph.Collection) {
	m.Sequence = max(minSequence, int(math.Round(float64(graphs.NodeStart[graphs.Len()])/float64(graphs.Len()))))
}

func preparePatchySan(e *encoder, g *graph.Graph) any {
	ranks := e.ranks(g, e.Layers)
	byRank := func(u, v int32) int { return cmp.Compare(ranks[u], ranks[v]) }
	neighbors := simd.Lists{Start: g.Start, Index: slices.Clone(g.Head)}
	for v := range g.N {
		slices.SortFunc(neighbors.Of(v), byRank)
	}
	var fields [][]int32
	for v, rank := range ranks {
		if int(rank) < e.Sequence { // the first w, and any that tie with the last of them
			fields = append(fields, receptiveField(int32(v), neighbors, byRank))
		}
	}
	slices.SortFunc(fields, func(a, b []int32) int { return slices.CompareFunc(a, b, byRank) })
	r := &receptiveFields{places: simd.Lists{Start: []int32{0}}}
	for _, field := range fields[:min(len(fields), e.Sequence)] {
		for i, v := range field {
			r.places.Index = append(r.places.Index, v*fieldSize+int32(i))
		}
		r.roots, r.places.Start = append(r.roots, field[0]), append(r.places.Start, int32(len(r.places.Index)))
	}
	return r
}

// receptiveField searches breadth first. The neighbours are sorted by rank, so only
// the first few of a hub can enter the field, and the others cost nothing.
func receptiveField(root int32, neighbors simd.Lists, byRank func(u, v int32) int) []int32 {
	field := append(make([]int32, 0, 2*fieldSize), root)
	for first := 0; first < len(field) && len(field) < fieldSize; {
		end := len(field)
		for _, v := range field[first:end] {
			near := neighbors.Of(int(v))
			for _, w := range near[:min(len(near), fieldSize)] {
				if !slices.Contains(field, w) {
					field = append(field, w)
				}
			}
		}
		slices.SortFunc(field[end:], byRank)
		first = end
	}
	return field[:min(len(field), fieldSize)]
}

func buildPatchySan(n *network) {
	s := &patchySan{
		input:   n.vertexInput("fields", fieldSize*n.Width, math.Sqrt(1.0/fieldSize)),
		bias:    n.bias("fields", n.Width),
		windows: n.convolution("windows", minSequence, n.Width, 8),
	}
	n.layers, n.readout = s, s
	n.vertexWidth, n.rowFloats = n.Width, 8*fieldSize*n.Width
	n.setHead(8*s.windows.windows(max(minSequence, n.Sequence)), tape.ReLU, 128)
}

func (s *patchySan) apply(p *pass, x *example) {
	fields, all := x.prepared.(*receptiveFields), s.input.value(p, x)
	byPlace := p.Sum(all.Rows*fieldSize, p.Width, p.Plus(all))
	f := p.Layer(tape.ReLU, len(fields.roots), s.bias, p.Gather(byPlace, fields.places))
	p.features = append(p.features, feature{Value: f, owners: p.Singles(fields.roots)})
}

func (s *patchySan) embed(p *pass, _ *example, features []feature) *tape.Value {
	f, w := features[0], max(minSequence, p.Sequence)
	return s.windows.flat(p, p.Sum(w, f.Cols, p.Gather(f.Value, p.Padded(p.UpTo(f.Rows), w))))
}
