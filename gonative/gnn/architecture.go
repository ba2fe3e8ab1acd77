package gnn

import (
	"context"
	"math"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
	"lemango/gonative/internal/tape"
)

// A network has three parts. Its layers give features to the vertices, or to sets
// of them; its readout turns those into one row, the graph's embedding; and its
// [head] turns that into the outputs. Each part states its equations on a tape,
// which differentiates them. An architecture is one file that chooses the parts.

// layers computes one or more matrices of features, and adds them to p.features.
type layers interface {
	apply(p *pass, x *example)
}

// feature is a matrix of features, each row of which belongs to some vertices.
type feature struct {
	*tape.Value
	owners simd.Lists
	pooled []int32 // the row of each vertex or set
}

// readout returns the embedding. Features of zeros must give what an empty graph does.
type readout interface {
	embed(p *pass, x *example, features []feature) *tape.Value
}

// architecture is a kind of network.
type architecture struct {
	// build sets the network's layers, readout and head. The order in which it adds
	// their parameters is part of the saved format.
	build    func(n *network)
	defaults func(c *Config)
	// measure, if set, notes in the model what it needs to know of the training graphs.
	measure func(m *Model, graphs *graph.Collection)
	// prepare, if set, computes what no weight changes, as the example's prepared.
	prepare func(e *encoder, g *graph.Graph) any
	// adapt, if set, adjusts the initial weights to some of the training graphs.
	adapt func(ctx context.Context, p *pass, sample []*example)

	readsEdges bool // their labels, attributes and directions
	// labelsByDegree gives degrees to vertices that have neither labels nor attributes.
	labelsByDegree bool
}

// architectures is filled in by the file of each.
var architectures = map[string]architecture{}

func (c *Config) architecture() architecture { return architectures[c.Architecture] }

// Tensor names a matrix of parameters within [Model.Weights], stored row by row.
type Tensor struct {
	Name string `json:"name"`
	tape.Parameter

	spread float64 // the standard deviation of its initial weights
	table  bool    // whether its rows belong to types, with row 0 for unseen ones
}

// network is the parts of a model.
type network struct {
	*Model
	layers  layers
	readout readout
	head    head

	vertexWidth int // the columns of all features together
	rowFloats   int // a bound on what a pass holds for each vertex, arc and set

	tensors []Tensor
	size    int
	weights tape.Weights
	idle    tape.IdleThreads
}

// layout places the model's parameters, and leaves the weights unset.
func (m *Model) layout() *network {
	n := &network{Model: m}
	m.architecture().build(n)
	return n
}

func (n *network) add(name string, rows, cols int, spread float64, table bool) tape.Parameter {
	p := tape.Parameter{Offset: n.size, Rows: rows, Cols: cols}
	n.tensors = append(n.tensors, Tensor{name, p, spread, table})
	n.size = p.Next()
	return p
}

// matrix adds weights that at first make their outputs gain times as large as their inputs.
func (n *network) matrix(name string, inputs, outputs int, gain float64) tape.Parameter {
	return n.add(name, inputs, outputs, gain/math.Sqrt(float64(max(1, inputs))), false)
}

func (n *network) bias(name string, width int) tape.Parameter {
	return n.add(name+".bias", 1, width, 0, false)
}

// table adds a row for each type of a part of the examples; see [example.parts].
func (n *network) table(name string, part, width int, gain float64) tape.Parameter {
	return n.add(name+".table", len(n.Types[part])+1, width, gain, true)
}

// dense is x·W + b.
type dense struct{ w, bias tape.Parameter }

func (n *network) dense(name string, inputs, outputs int, gain float64) dense {
	return dense{n.matrix(name, inputs, outputs, gain), n.bias(name, outputs)}
}

func (d dense) apply(p *pass, activation tape.Activation, x *tape.Value) *tape.Value {
	return p.Layer(activation, x.Rows, d.bias, p.Times(x, d.w))
}

// initialize draws each weight uniformly around zero.
func (n *network) initialize() {
	n.weights.Values = make([]float32, n.size)
	for _, t := range n.tensors {
		first := t.Offset
		if t.table {
			first += t.Cols
		}
		for i := first; i < t.End(); i++ {
			n.weights.Values[i] = float32((2*color.Uniform(color.Join(n.Seed, uint64(i))) - 1) * math.Sqrt(3) * t.spread)
		}
	}
}

// transpose readies tensors for the backward pass, after they have changed.
func (n *network) transpose(tensors ...Tensor) {
	for _, t := range tensors {
		if !t.table {
			n.weights.Transpose(t.Parameter)
		}
	}
}

// scratchBytes bounds the memory that a pass takes for an example, with the tape's growth.
func (n *network) scratchBytes(x *example) float64 {
	rows := x.work
	for _, l := range x.levels {
		rows += l.faceCount
	}
	return 2 * 4 * float64(rows) * float64(n.rowFloats)
}

// pass takes one graph at a time through the network.
type pass struct {
	*tape.Tape
	*network
	features []feature
}

func (n *network) newPass() *pass { return &pass{Tape: tape.New(&n.weights, &n.idle), network: n} }

// addVertexFeatures adds a matrix with a row per vertex to the features.
func (p *pass) addVertexFeatures(f *tape.Value) {
	p.features = append(p.features, feature{f, p.Singles(p.UpTo(f.Rows)), p.UpTo(f.Rows)})
}

// start forgets the last graph, and returns the features of this one.
func (p *pass) start(x *example) []feature {
	p.Reset()
	p.features = p.features[:0]
	p.layers.apply(p, x)
	return p.features
}

// embed starts a graph, and returns its embedding.
func (p *pass) embed(x *example) *tape.Value {
	if x.pooled != nil {
		p.Reset()
		return p.Constant(simd.NewMatrix(x.pooled, 1, len(x.pooled)))
	}
	return p.readout.embed(p, x, p.start(x))
}

// outputs starts a graph, and returns what the head says of it without dropout.
func (p *pass) outputs(x *example) []float32 { return p.head.apply(p, x, p.embed(x), dropout{}).Data }
