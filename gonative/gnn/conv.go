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

// projection is one W of a layer.
//
// In a first layer, f(s) is the one-hot type of s beside its attributes, or
// beside the pooled features of the lower order within s. As in the authors'
// code, it enters the layer directly; §4.4.1 puts a dense layer between. The
// product is then a row of a table plus a pooled product of the lower order,
// which is far smaller, so first layers multiply nothing per set.
type projection struct {
	table tensor // types × width; only in a first layer
	w     tensor // inputs × width
}

// convState is what a layer's backward pass needs of its forward pass.
type convState struct {
	x         simd.Matrix // the input: a row per set, or per set of the lower order
	fromLower bool
	y         simd.Matrix
	message   messageState
}

// project adds f·W to y.
func (p *pass) project(y simd.Matrix, w *projection, l *level, s *convState, mean bool) {
	if w.table.rows > 0 {
		p.lookup(y, w.table, l.types)
	}
	if !s.fromLower {
		p.multiply(y, s.x, w.w)
		return
	}
	top := p.top
	lower := p.zeros(s.x.Rows, y.Cols)
	p.multiply(lower, s.x, w.w)
	simd.Gather(y, lower, l.below, 1, mean)
	p.top = top
}

func (p *pass) projectBack(dy, dx simd.Matrix, w *projection, l *level, s *convState, mean bool) {
	if w.table.rows > 0 {
		p.lookupBack(dy, w.table, l.types)
	}
	top := p.top
	if s.fromLower {
		lower := p.zeros(s.x.Rows, dy.Cols)
		simd.Spread(lower, dy, l.below, 1, mean)
		dy = lower
	}
	p.multiplyBack(dy, s.x, dx, w.w)
	p.top = top
}

// forward computes s.y from s.x.
func (c *conv) forward(p *pass, x *example, l *level, s *convState) {
	s.y = p.repeated(l.len(), c.bias.in(p.weights).Data)
	p.project(s.y, &c.self, l, s, c.mean)
	if c.message != nil {
		c.message.allocate(p, x, &s.message)
	}
	top := p.top
	sent := p.zeros(l.len(), s.y.Cols)
	p.project(sent, &c.local, l, s, c.mean)
	if c.message != nil {
		c.message.forward(p, x, s.y, sent, &s.message)
	} else {
		simd.Gather(s.y, sent, l.local, 1, c.mean)
	}
	if c.global != nil {
		clear(sent.Data)
		p.project(sent, c.global, l, s, c.mean)
		addScaledRows(s.y, p.globalSums(l, sent), l.global)
	}
	simd.ELU(s.y.Data)
	p.top = top
}

// backward takes the gradient dy at s.y, which it overwrites, and adds to dx, if that has room.
func (c *conv) backward(p *pass, x *example, l *level, s *convState, dy, dx simd.Matrix) {
	simd.ELUBack(dy.Data, s.y.Data)
	p.addRows(p.gradient.of(c.bias), dy, 1)
	p.projectBack(dy, dx, &c.self, l, s, c.mean)
	top := p.top
	dSent := p.zeros(l.len(), dy.Cols)
	if c.message != nil {
		c.message.backward(p, x, dy, dSent, &s.message)
	} else {
		simd.Spread(dSent, dy, l.local, 1, c.mean)
	}
	p.projectBack(dSent, dx, &c.local, l, s, c.mean)
	if c.global != nil {
		clear(dSent.Data)
		addScaledRows(dSent, dy, l.global)
		p.projectBack(p.globalSums(l, dSent), dx, c.global, l, s, c.mean) // being a neighbour is symmetric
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
