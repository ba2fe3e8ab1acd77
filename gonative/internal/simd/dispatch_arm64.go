//go:build !purego

package simd

func detect() Instructions { return NEON } // every arm64 processor that Go runs on has it

var tiles = [...]func(c *float64, stride int, a, b *float64, depth int){
	Product: tileProductNEON, Minimum: tileMinimumNEON, Distance: tileDistanceNEON,
}

func tile(op Op, c []float64, stride int, a, b []float64, depth int) {
	if Level == Plain {
		tilePlain(op, c, stride, a, b, depth)
		return
	}
	tiles[op](&c[0], stride, &a[0], &b[0], depth)
}

func shortTile(op Op, c []float64, stride int, a, b []int16, pairs int) {
	switch {
	case Level == Plain:
		shortTilePlain(op, c, stride, a, b, pairs)
	case op == Minimum:
		shortTileMinimumNEON(&c[0], stride, &a[0], &b[0], pairs)
	default:
		shortTileProductNEON(&c[0], stride, &a[0], &b[0], pairs)
	}
}

func addMinima(sums []float64, counts []uint8, columns []Capped) {
	if Level == Plain {
		addMinimaPlain(sums, counts, columns)
		return
	}
	addMinimaNEON(&sums[0], &counts[0], raw(columns), len(columns), len(sums)/MinimaRows)
}

func smoStep(g *Gradient, step float64, a, b []float32, found *best) {
	if Level == Plain {
		smoStepPlain(g, step, a, b, found)
		return
	}
	smoStepNEON(&g.G[0], &g.Rise[0], &g.Fall[0], &g.Falling[0], &a[0], &b[0], step, len(a)/4, &found.index)
}

func smoPartner(g *Gradient, most, self float32, row []float32, found *best) {
	if Level == Plain {
		smoPartnerPlain(g, most, self, row, found)
		return
	}
	smoPartnerNEON(&g.Falling[0], &g.Diagonal[0], &row[0], most, self, len(row)/4, &found.index)
}

func subScaled(g []float64, step float64, row []float32) {
	if Level == Plain {
		subScaledPlain(g, step, row)
		return
	}
	subScaledNEON(&g[0], step, &row[0], len(g)/4)
}

// strips lists the kernels for strips of columns, widest first.
var strips = [...][]strip{
	NEON: {
		{16, mulAdd4x16NEON, mulAdd1x16NEON, gather16NEON, spread16NEON},
		{8, mulAdd4x8NEON, mulAdd1x8NEON, gather8NEON, spread8NEON},
	},
}

// inVectors calls kernel with the number of whole vectors in n numbers, if any, and returns their total length.
func inVectors(n int, kernel func(count int)) int {
	if Level == Plain || n < 4 {
		return 0
	}
	kernel(n / 4)
	return n &^ 3
}

func activate(x []float32, kernel func(x *float32, count int)) int {
	return inVectors(len(x), func(count int) { kernel(&x[0], count) })
}

func elu(x []float32) int  { return activate(x, eluNEON) }
func relu(x []float32) int { return activate(x, reluNEON) }
func tanh(x []float32) int { return activate(x, tanhNEON) }

func pairwise(a, b []float32, kernel func(a, b *float32, count int)) int {
	return inVectors(len(a), func(count int) { kernel(&a[0], &b[0], count) })
}

func eluBack(d, y []float32) int     { return pairwise(d, y, eluBackNEON) }
func reluBack(d, y []float32) int    { return pairwise(d, y, reluBackNEON) }
func tanhBack(d, y []float32) int    { return pairwise(d, y, tanhBackNEON) }
func sigmoidBack(d, y []float32) int { return pairwise(d, y, sigmoidBackNEON) }
func drain(dst, src []float32) int   { return pairwise(dst, src, drainNEON) }

func addScaled(y, x []float32, factor float32) int {
	return inVectors(len(y), func(count int) { addScaledNEON(&y[0], &x[0], count, factor) })
}

func addProduct(y, a, b []float32) int {
	return inVectors(len(y), func(count int) { addProductNEON(&y[0], &a[0], &b[0], count) })
}

func adam(a *Adam, w, g, m, v []float32) int {
	return inVectors(len(w), func(count int) {
		adamNEON(&w[0], &g[0], &m[0], &v[0], count, a.Beta1, a.Beta2, a.Rate, a.Epsilon)
	})
}
