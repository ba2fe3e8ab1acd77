package gnn

import "lemango/gonative/internal/simd"

// conv is a layer of a k-GNN (§4.4), and with k = 1 that of eq. 4.1:
//
//	f'(s) = ELU( f(s)·W_self + Σ_{t ∈ N_L(s)} f(t)·W_local + Σ_{t ∈ N_G(s)} f(t)·W_global + b )
//
// The sums may be means, the global term is optional, and on vertices a
// [message] network may take the place of the local term. All features are rows.
type conv struct {
	self, local projection
	global      *projection
	message     *message
	bias        tensor // 1 × width
	mean        bool
}

// convState is what a layer's backward pass needs of its forward pass.
type convState struct {
	x         simd.Matrix // the input: a row per set, or per set of the lower order
	fromLower bool
	y         simd.Matrix
	message   messageState
}

// terms are the summands of a layer on one graph or, going back, where their gradients go.
type terms struct {
	*conv
	own       product
	sent, far simd.Matrix // f·W_local, and the global neighbours' sum of f·W_global
}

// forward computes s.y from s.x.
func (c *conv) forward(p *pass, x *example, l *level, s *convState) {
	s.y = p.matrix(l.len(), c.bias.cols)
	if c.message != nil {
		c.message.allocate(p, x, &s.message)
	}
	top := p.top
	t := terms{conv: c, own: c.product(p, &c.self, l, s).begin(p, s.y), sent: c.product(p, &c.local, l, s).all(p)}
	if c.message != nil {
		c.message.forward(p, x, t.sent, &s.message)
	}
	if c.global != nil {
		t.far = p.globalSums(l, c.product(p, c.global, l, s).all(p))
	}
	sweep(p, l, t, terms.addOwn, terms.addNeighbors)
	p.top = top
}

func (t terms) addOwn(p *pass, lo, hi int) {
	fill(t.own.y.Slice(lo, hi), t.bias.in(p.weights).Data)
	t.own.add(p, lo, hi)
}

func (t terms) addNeighbors(p *pass, lo, hi int) {
	l, y := t.own.level, t.own.y.Slice(lo, hi)
	if t.message != nil {
		p.multiply(y, t.own.state.message.sums.Slice(lo, hi), t.message.out)
	} else {
		simd.Gather(y, t.sent, l.local.Slice(lo, hi), 1, t.mean)
	}
	if t.global != nil {
		addScaledRows(y, t.far.Slice(lo, hi), l.global[lo:hi])
	}
	simd.ELU(y.Data)
}

// backward takes the gradient dy at s.y, which it overwrites, and adds to dx, if that has room.
func (c *conv) backward(p *pass, x *example, l *level, s *convState, dy, dx simd.Matrix) {
	top := p.top
	t := terms{conv: c, own: c.product(p, &c.self, l, s).beginBack(dy, dx), sent: p.zeros(l.len(), dy.Cols)}
	sweep(p, l, t, terms.weightsBack, terms.inputsBack)
	t.own.endBack(p)
	if c.message != nil {
		c.message.backward(p, x, dy, t.sent, &s.message)
	}
	c.product(p, &c.local, l, s).allBack(p, t.sent, dx)
	if c.global != nil {
		clear(t.sent.Data)
		addScaledRows(t.sent, dy, l.global)
		c.product(p, c.global, l, s).allBack(p, p.globalSums(l, t.sent), dx) // being a neighbour is symmetric
	}
	p.top = top
}

func (t terms) weightsBack(p *pass, lo, hi int) {
	dy := t.own.y.Slice(lo, hi)
	simd.ELUBack(dy.Data, t.own.state.y.Slice(lo, hi).Data)
	p.addRows(p.gradient.of(t.bias), dy, 1)
	t.own.weightsBack(p, lo, hi)
}

func (t terms) inputsBack(p *pass, lo, hi int) {
	t.own.inputsBack(p, lo, hi)
	if t.message == nil {
		simd.Spread(t.sent, t.own.y.Slice(lo, hi), t.own.level.local.Slice(lo, hi), 1, t.mean)
	}
}

// globalSums returns the sum of f over each set's global neighbours. These are
// many, so it sums once per shared subset and takes away the set itself and its
// local neighbours.
func (p *pass) globalSums(l *level, f simd.Matrix) simd.Matrix {
	sums, shared := p.zeros(f.Rows, f.Cols), p.zeros(l.faceCount, f.Cols)
	if f.Rows > 0 {
		simd.Spread(shared, f, l.faces, 1, false)
		simd.Gather(sums, shared, l.faces, 1, false)
		simd.Gather(sums, f, p.singles(p.upTo(f.Rows)), -float32(len(l.faces.Of(0))), false)
		simd.Gather(sums, f, l.local, -1, false)
	}
	return sums
}

func addScaledRows(dst, src simd.Matrix, factors []float32) {
	for i, factor := range factors {
		row := dst.Row(i)
		for j, x := range src.Row(i)[:len(row)] {
			row[j] += factor * x
		}
	}
}
