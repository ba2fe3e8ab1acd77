package gnn

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
	"lemango/gonative/internal/tape"
)

// Bases writes a length d as Count numbers: exp(−½·((d − First) / Step − k)²) for
// k = 0, 1, …. A linear layer can then follow any smooth function of d.
type Bases struct {
	Count int     `json:"count"`
	First float64 `json:"first"`
	Step  float64 `json:"step"`
}

// basesOver spreads count bases evenly over the examples' lengths, leaving out
// those beyond four deviations. It gives none if the lengths are all equal.
func basesOver(count int, examples []*example, lengths func(*example) []float32) Bases {
	var n, mean, squares float64
	least, most := math.Inf(1), math.Inf(-1)
	for _, x := range examples {
		for _, length := range lengths(x) {
			d := float64(length)
			n++
			step := d - mean
			mean += step / n
			squares += step * (d - mean)
			least, most = min(least, d), max(most, d)
		}
	}
	reach := 4 * math.Sqrt(squares/n)
	least, most = max(least, mean-reach), min(most, mean+reach)
	if count == 0 || !(most > least) {
		return Bases{}
	}
	return Bases{count, least, (most - least) / float64(max(1, count-1))}
}

func (b Bases) valid() bool { return b.Count == 0 || b.Count > 0 && b.Count <= 1000 && b.Step > 0 }

// gain makes up for the few bases that are far from 0 at any one length.
func (b Bases) gain() float64 { return math.Sqrt(max(1, float64(b.Count)/2)) }

// expand returns a row per length.
func (b Bases) expand(p *pass, lengths []float32) *tape.Value {
	m := p.Matrix(len(lengths), b.Count)
	for i, length := range lengths {
		offset, row := float32((float64(length)-b.First)/b.Step), m.Row(i)
		for k := range row {
			row[k] = -0.5 * offset * offset
			offset--
		}
	}
	simd.ELU(m.Data) // exp(·) − 1
	simd.AddConstant(m.Data, 1)
	return p.Constant(m)
}

// distance is that between two vertices of a graph with coordinates.
func (c *Config) distance(g *graph.Graph, u, v int32) float32 {
	first := g.NodeAttributes.Dim - c.Coordinates
	return float32(floats.Distance(g.NodeAttributes.Row(int(u))[first:], g.NodeAttributes.Row(int(v))[first:], 2))
}

// arcLengths returns the length of each arc: by the coordinates, or else as its last attribute.
func (e *encoder) arcLengths(g *graph.Graph, attributes graph.Attributes) []float32 {
	if e.Radial == 0 || e.Coordinates == 0 && attributes.Dim == 0 {
		return nil
	}
	lengths, last := make([]float32, len(g.Head)), attributes.Dim-1
	for v := range int32(g.N) {
		for a := g.Start[v]; a < g.Start[v+1]; a++ {
			if e.Coordinates > 0 {
				lengths[a] = e.distance(g, v, g.Head[a])
			} else { // standardised, so that any scale fits into float32
				lengths[a] = float32((attributes.Row(int(a))[last] - e.Edges.Mean[last]) / e.Edges.Deviation[last])
			}
		}
	}
	return lengths
}
