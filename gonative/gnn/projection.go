package gnn

import "lemango/gonative/internal/simd"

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

// product is f·W for one projection, to be taken a block of sets at a time.
type product struct {
	*projection
	level *level
	state *convState
	mean  bool
	y     simd.Matrix // what the product is added to, or the gradient there
	dx    simd.Matrix
	lower simd.Matrix // with fromLower: the lower order's product, or its gradient
}

func (c *conv) product(p *pass, w *projection, l *level, s *convState) product {
	f := product{projection: w, level: l, state: s, mean: c.mean}
	if s.fromLower {
		f.lower = p.zeros(s.x.Rows, s.y.Cols)
	}
	return f
}

func (f product) begin(p *pass, y simd.Matrix) product {
	if f.y = y; f.state.fromLower {
		p.multiply(f.lower, f.state.x, f.w)
	}
	return f
}

// add adds the rows lo to hi-1 to those of y.
func (f product) add(p *pass, lo, hi int) {
	y := f.y.Slice(lo, hi)
	if f.table.rows > 0 {
		p.lookup(y, f.table, f.level.types[lo:hi])
	}
	if f.state.fromLower {
		simd.Gather(y, f.lower, f.level.below.Slice(lo, hi), 1, f.mean)
	} else {
		p.multiply(y, f.state.x.Slice(lo, hi), f.w)
	}
}

func (f product) assign(p *pass, lo, hi int) {
	if lo < hi {
		clear(f.y.Slice(lo, hi).Data)
		f.add(p, lo, hi)
	}
}

// all returns the whole product.
func (f product) all(p *pass) simd.Matrix {
	f = f.begin(p, p.matrix(f.level.len(), f.state.y.Cols))
	sweep(p, f.level, f,
		func(f product, p *pass, lo, hi int) { f.assign(p, lo, middle(lo, hi)) },
		func(f product, p *pass, lo, hi int) { f.assign(p, middle(lo, hi), hi) })
	return f.y
}

// beginBack is followed by weightsBack and inputsBack on each block, and then by endBack.
func (f product) beginBack(dy, dx simd.Matrix) product {
	f.y, f.dx = dy, dx
	return f
}

func (f product) weightsBack(p *pass, lo, hi int) {
	dy := f.y.Slice(lo, hi)
	if f.table.rows > 0 {
		p.lookupBack(dy, f.table, f.level.types[lo:hi])
	}
	if !f.state.fromLower {
		p.weightsBack(dy, f.state.x.Slice(lo, hi), f.w)
	}
}

func (f product) inputsBack(p *pass, lo, hi int) {
	if dy := f.y.Slice(lo, hi); f.state.fromLower {
		simd.Spread(f.lower, dy, f.level.below.Slice(lo, hi), 1, f.mean)
	} else {
		p.inputsBack(dy, f.dx.Slice(lo, hi), f.w)
	}
}

func (f product) endBack(p *pass) {
	if f.state.fromLower {
		p.multiplyBack(f.lower, f.state.x, f.dx, f.w)
	}
}

func (f product) allBack(p *pass, dy, dx simd.Matrix) {
	f = f.beginBack(dy, dx)
	sweep(p, f.level, f, product.weightsBack, product.inputsBack)
	f.endBack(p)
}
