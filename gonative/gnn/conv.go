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

// blockRows is the number of sets that go through several steps together, so
// that the activations of a large graph cross memory once and not once a step.
const blockRows = 256

func (l *level) blocks(yield func(lo, hi int) bool) {
	for lo := 0; lo < l.len() && yield(lo, min(lo+blockRows, l.len())); {
		lo += blockRows
	}
}

// forward computes s.y from s.x.
func (c *conv) forward(p *pass, x *example, l *level, s *convState) {
	bias := c.bias.in(p.weights).Data
	s.y = p.matrix(l.len(), len(bias))
	if c.message != nil {
		c.message.allocate(p, x, &s.message)
	}
	top := p.top
	self, sent := c.product(p, &c.self, l, s).begin(p), c.product(p, &c.local, l, s).begin(p).all(p)
	if c.message != nil {
		c.message.forward(p, x, sent, &s.message)
	}
	var global simd.Matrix
	if c.global != nil {
		global = p.globalSums(l, c.product(p, c.global, l, s).begin(p).all(p))
	}
	for lo, hi := range l.blocks {
		y := s.y.Slice(lo, hi)
		fill(y, bias)
		self.add(p, s.y, lo, hi)
		if c.message != nil {
			p.multiply(y, s.message.sums.Slice(lo, hi), c.message.out)
		} else {
			simd.Gather(y, sent, l.local.Slice(lo, hi), 1, c.mean)
		}
		if c.global != nil {
			addScaledRows(y, global.Slice(lo, hi), l.global[lo:hi])
		}
		simd.ELU(y.Data)
	}
	p.top = top
}

// backward takes the gradient dy at s.y, which it overwrites, and adds to dx, if that has room.
func (c *conv) backward(p *pass, x *example, l *level, s *convState, dy, dx simd.Matrix) {
	top := p.top
	self, dSent := c.product(p, &c.self, l, s), p.zeros(l.len(), dy.Cols)
	for lo, hi := range l.blocks {
		d := dy.Slice(lo, hi)
		simd.ELUBack(d.Data, s.y.Slice(lo, hi).Data)
		p.addRows(p.gradient.of(c.bias), d, 1)
		self.addBack(p, dy, dx, lo, hi)
		if c.message == nil {
			simd.Spread(dSent, d, l.local.Slice(lo, hi), 1, c.mean)
		}
	}
	self.endBack(p, dx)
	if c.message != nil {
		c.message.backward(p, x, dy, dSent, &s.message)
	}
	c.product(p, &c.local, l, s).allBack(p, dSent, dx)
	if c.global != nil {
		clear(dSent.Data)
		addScaledRows(dSent, dy, l.global)
		c.product(p, c.global, l, s).allBack(p, p.globalSums(l, dSent), dx) // being a neighbour is symmetric
	}
	p.top = top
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
