package gnn

import (
	"fmt"
	"math"

	"lemango/gonative/internal/simd"
	"lemango/gonative/internal/tape"
)

// The k-GNN (§4.4). Each order has a stack of layers
//
//	f'(s) = ELU( f(s)·W_self + Σ_{t ∈ N_L(s)} f(t)·W_local + Σ_{t ∈ N_G(s)} f(t)·W_global + b )
//
// which for vertices is eq. 4.1. The sums may be means, and the global term is optional.
// The last features of each order are pooled, and a head of three layers reads them (§4.5.3).
//
// Where edges carry anything, the local term of a vertex v is a two-layer network (§4.5.2):
//
//	( Σ_w ELU( f(w)·W_local + e(vw)·W + b ) )·W_out
//
// Its second layer is linear, so it follows the sum, and no edge has a matrix of its own.
func init() { architectures[""] = architecture{build: buildKGNN, readsEdges: true} }

// kgnn is the layers of each order.
type kgnn [][]conv

type conv struct {
	self, local, global projection
	bias                tape.Parameter
	message             arcInput
	out                 tape.Parameter // empty without a message network
}

// projection is one W of a layer, in the parts that meet those of a [setInput].
type projection struct{ table, w, radial tape.Parameter }

// setInput is f. In a first layer, f(s) is the one-hot type of s beside its
// attributes, or beside the pooled features of the lower order within s and, for
// a pair, its distance. As in the authors' code, that enters the layer directly;
// §4.4.1 puts a dense layer between.
type setInput struct {
	*level
	x         *tape.Value // a row per set or, with fromLower, per set of the lower order
	fromLower bool
	bases     *tape.Value
	mean      bool
}

// kgnnGain is about √½, so that a layer's two terms together start with unit
// variance. Smaller weights leave ELU nearly linear, and what only higher orders
// see then takes many times longer to learn.
const kgnnGain = 0.7

func buildKGNN(n *network) {
	var orders kgnn
	for i, k := range n.Orders {
		convs := make([]conv, n.SetLayers)
		if k == 1 {
			convs = make([]conv, n.Layers)
		}
		for j := range convs {
			convs[j] = n.conv(i, j)
		}
		orders = append(orders, convs)
	}
	n.layers, n.readout = orders, pooling{n.MeanSets}
	n.vertexWidth, n.rowFloats = len(n.Orders)*n.Width, n.Width*(2*max(n.Layers, n.SetLayers)+2)
	n.setHead(len(n.Orders)*n.Width, tape.ELU, n.Width, (n.Width+1)/2)
}

// conv adds layer j of Orders[i].
func (n *network) conv(i, j int) (c conv) {
	k, inputs := n.Orders[i], n.Width
	if j == 0 && k == 1 {
		inputs = n.Nodes.Dim()
	} else if j == 0 && n.lower(i) < 0 {
		inputs = 0
	}
	prefix := fmt.Sprintf("order%d.layer%d.", k, j)
	// project makes each term about as large as the layer's input, however many rows are summed.
	project := func(name string, summed float64) (w projection) {
		if j == 0 {
			w.table = n.table(prefix+name, i, n.Width, kgnnGain/summed)
		}
		w.w = n.matrix(prefix+name, inputs, n.Width, kgnnGain/summed)
		if j == 0 && k == 2 {
			w.radial = n.matrix(prefix+name+".radial", n.PairBases.Count, n.Width, kgnnGain*n.PairBases.gain()/summed)
		}
		return w
	}
	local, global := 1.0, 1.0
	if k == 1 || n.Aggregation == "sum" {
		local, global = max(1, n.MeanNeighbors[i]), max(1, math.Pow(n.MeanSets[i], 1/float64(k))*float64(k))
	}
	c.self, c.local, c.bias = project("self", 1), project("local", local), n.bias(prefix[:len(prefix)-1], n.Width)
	if k > 1 && n.Neighbors == "global" {
		c.global = project("global", global)
	}
	if k == 1 && n.Messages {
		c.message = n.arcInput(prefix+"message", n.Width, kgnnGain)
		c.out = n.matrix(prefix+"message.out", n.Width, n.Width, kgnnGain/local)
	}
	return c
}

func (orders kgnn) apply(p *pass, x *example) {
	for i, convs := range orders {
		k, l := p.Orders[i], &x.levels[i]
		f := setInput{level: l, mean: k > 1 && p.Aggregation == "mean"}
		var a arcs
		if k == 1 {
			f.x, a = p.Constant(x.attributes), p.arcs(x)
		} else if lower := p.lower(i); lower >= 0 {
			f.x, f.fromLower = p.features[lower].Value, true
		}
		if k == 2 && p.PairBases.Count > 0 {
			f.bases = p.PairBases.expand(p, l.lengths)
		}
		for j := range convs {
			f.x, f.fromLower = convs[j].apply(p, f, a), false
		}
		if k == 1 {
			p.addVertexFeatures(f.x)
		} else {
			p.features = append(p.features, feature{f.x, l.members, p.UpTo(l.len())})
		}
	}
}

func (c *conv) apply(p *pass, f setInput, a arcs) *tape.Value {
	sets, width := f.len(), c.bias.Cols
	sent := p.Sum(sets, width, f.times(p, c.local))
	local := f.aggregate(p, sent, f.local)
	if !c.out.Empty() {
		messages := c.message.apply(p, tape.ELU, a, p.Gather(sent, a.heads))
		local = p.Times(p.Sum(sets, width, p.Gather(messages, a.of)), c.out)
	}
	var global tape.Term
	if c.global != (projection{}) {
		global = p.ScaledRows(f.globalSums(p, p.Sum(sets, width, f.times(p, c.global))), f.global)
	}
	y := p.Layer(tape.ELU, sets, c.bias, f.times(p, c.self), local, global)
	p.Discard(sent)
	return y
}

// times returns f·W. The lower order is far smaller, so it is multiplied before
// it is pooled, and a first layer multiplies little for each set.
func (f setInput) times(p *pass, w projection) tape.Term {
	product := p.Times(f.x, w.w)
	if f.fromLower {
		product = f.aggregate(p, p.Sum(f.x.Rows, w.w.Cols, product), f.below)
	}
	return p.All(p.Lookup(w.table, f.types), product, p.Times(f.bases, w.radial))
}

func (f setInput) aggregate(p *pass, x *tape.Value, lists simd.Lists) tape.Term {
	if f.mean {
		return p.GatherMean(x, lists)
	}
	return p.Gather(x, lists)
}

// globalSums returns the sum of y over each set's global neighbours, and discards y.
// They are many, so it sums once per shared subset, and takes away the set itself
// and its local neighbours.
func (l *level) globalSums(p *pass, y *tape.Value) *tape.Value {
	k := len(l.faces.Index) / max(1, l.len())
	shared := p.Sum(l.faceCount, y.Cols, p.Gather(y, p.Inverse(l.faces, l.faceCount)))
	sums := p.Sum(y.Rows, y.Cols, p.Gather(shared, l.faces), p.Scaled(y, -float32(k)), p.GatherScaled(y, l.local, -1))
	p.Discard(y)
	return sums
}
