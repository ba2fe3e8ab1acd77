//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func detect() Instructions {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return Plain
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VNNI:
		return AVX512
	}
	return AVX2
}

var tiles = [...][3]func(c *float64, stride int, a, b *float64, depth int){
	AVX2:   {tileProductAVX2, tileMinimumAVX2, tileDistanceAVX2},
	AVX512: {tileProductAVX512, tileMinimumAVX512, tileDistanceAVX512},
}

func tile(op Op, c []float64, stride int, a, b []float64, depth int) {
	if Level == Plain {
		tilePlain(op, c, stride, a, b, depth)
		return
	}
	tiles[Level][op](&c[0], stride, &a[0], &b[0], depth)
}

var shortTiles = [...][2]func(c *float64, stride int, a, b *int16, pairs int){
	AVX2:   {shortTileProductAVX2, shortTileMinimumAVX2},
	AVX512: {shortTileProductAVX512, shortTileMinimumAVX512},
}

func shortTile(op Op, c []float64, stride int, a, b []int16, pairs int) {
	if Level == Plain {
		shortTilePlain(op, c, stride, a, b, pairs)
		return
	}
	shortTiles[Level][op](&c[0], stride, &a[0], &b[0], pairs)
}

func transpose(dst, src []float64, stride int) {
	if Level == Plain {
		transposePlain(dst, src, stride)
		return
	}
	transposeAVX2(&dst[0], &src[0], stride)
}

func rescale(row []float64, factor float64, factors []float64, stop float64) int {
	if Level == Plain {
		return rescalePlain(row, factor, factors, stop)
	}
	return rescaleAVX2(&row[0], factor, &factors[0], stop, len(row)/4)
}

func scatter(op Op, row []float64, spans []Span, index []int32, values []float64) {
	switch {
	case Level == Plain:
		scatterPlain(op, row, spans, index, values)
	case op == Minimum:
		scatterMinimum(&row[0], raw(spans), len(spans), &index[0], &values[0])
	default:
		scatterProduct(&row[0], raw(spans), len(spans), &index[0], &values[0])
	}
}

func combine(dst, base []uint64, terms []Term) {
	switch Level {
	case AVX512:
		combineAVX512(&dst[0], &base[0], len(dst)/Lanes, raw(terms), len(terms))
	case AVX2:
		combineAVX2(&dst[0], &base[0], len(dst)/Lanes, raw(terms), len(terms))
	default:
		combinePlain(dst, base, terms)
	}
}

func rangeSums(sums, prefix, colors, factors []uint64, start, index []int32) {
	switch {
	case Level == Plain:
		rangeSumsPlain(sums, prefix, colors, factors, start, index)
	case len(factors) == 0:
		rangeSumsUnit(&sums[0], &prefix[0], &colors[0], nil, &start[0], &index[0], len(sums), len(index))
	default:
		rangeSumsScaled(&sums[0], &prefix[0], &colors[0], &factors[0], &start[0], &index[0], len(sums), len(index))
	}
}

func overlap(row []float64, x float64, a []float64, index []int32, values, shapes []float64) {
	if Level == Plain {
		overlapPlain(row, x, a, index, values, shapes)
		return
	}
	overlapAVX2(&row[0], x, &a[0], len(a), &index[0], &values[0], &shapes[0], len(index))
}

func smoStep(g *Gradient, step float64, a, b []float32, found *best) {
	if Level == Plain {
		smoStepPlain(g, step, a, b, found)
		return
	}
	if count, _ := vectors(len(a)); Level == AVX512 { // direct calls, so that found stays on the stack
		smoStepAVX512(&g.G[0], &g.Rise[0], &g.Fall[0], &g.Falling[0], &a[0], &b[0], step, count, &found.index)
	} else {
		smoStepAVX2(&g.G[0], &g.Rise[0], &g.Fall[0], &g.Falling[0], &a[0], &b[0], step, count, &found.index)
	}
}

func smoPartner(g *Gradient, most, self float32, row []float32, found *best) {
	if Level == Plain {
		smoPartnerPlain(g, most, self, row, found)
		return
	}
	if count, _ := vectors(len(row)); Level == AVX512 {
		smoPartnerAVX512(&g.Falling[0], &g.Diagonal[0], &row[0], most, self, count, &found.index)
	} else {
		smoPartnerAVX2(&g.Falling[0], &g.Diagonal[0], &row[0], most, self, count, &found.index)
	}
}

// strips lists the kernels for strips of columns, widest first.
var strips = [...][]strip{
	AVX2: {
		{64, nil, mulAdd1x64AVX2, gather64AVX2, spread64AVX2},
		{32, nil, nil, gather32AVX2, spread32AVX2},
		{16, mulAdd4x16AVX2, mulAdd1x16AVX2, gather16AVX2, spread16AVX2},
		{8, mulAdd4x8AVX2, mulAdd1x8AVX2, gather8AVX2, spread8AVX2},
	},
	AVX512: {
		{64, mulAdd4x64AVX512, mulAdd1x64AVX512, gather64AVX512, spread64AVX512},
		{16, mulAdd4x16AVX512, mulAdd1x16AVX512, gather16AVX512, spread16AVX512},
		{8, mulAdd4x8AVX2, mulAdd1x8AVX2, gather8AVX2, spread8AVX2},
	},
}

// productOfRows returns the number of rows it did: all, if they are whole vectors.
func productOfRows(spread bool, dst, a, b Matrix, rows []int32) int {
	if Level == Plain || len(rows) == 0 || a.Cols == 0 || a.Cols%Lanes != 0 {
		return 0
	}
	kernel, own := gatherProductAVX2, dst
	if spread {
		kernel, own = spreadProductAVX2, b
	}
	if a.Rows != len(rows) || own.Rows != len(rows) || dst.Cols != a.Cols || b.Cols != a.Cols {
		panic("simd: the shapes of a product of rows do not agree")
	}
	kernel(&dst.Data[0], &a.Data[0], &b.Data[0], &rows[0], len(rows), 4*a.Cols)
	return len(rows)
}

// transpose32 returns the rows and columns of src that it did.
func transpose32(dst, src Matrix) (rows, cols int) {
	if Level == Plain || src.Rows < Lanes || src.Cols < Lanes {
		return 0, 0
	}
	rows, cols = src.Rows&^(Lanes-1), src.Cols&^(Lanes-1)
	_ = dst.Data[(cols-1)*dst.Down+rows-1]
	for i := 0; i < rows; i += Lanes {
		transpose32AVX2(&dst.Data[i], &src.Data[i*src.Down], 4*dst.Down, 4*src.Down, cols/Lanes)
	}
	return rows, cols
}

// vectors returns the number of whole vectors in n numbers, and their total length.
func vectors(n int) (count, length int) {
	if Level == Plain {
		return 0, 0
	}
	lanes := 4 << Level
	return n / lanes, n &^ (lanes - 1)
}

func byLevel[T any](avx2, avx512 T) T {
	if Level == AVX512 {
		return avx512
	}
	return avx2
}

func activate(x []float32, avx2, avx512 func(x *float32, count int)) int {
	count, done := vectors(len(x))
	if count > 0 {
		byLevel(avx2, avx512)(&x[0], count)
	}
	return done
}

func elu(x []float32) int  { return activate(x, eluAVX2, eluAVX512) }
func relu(x []float32) int { return activate(x, reluAVX2, reluAVX512) }
func tanh(x []float32) int { return activate(x, tanhAVX2, tanhAVX512) }

func slope(d, y []float32, avx2, avx512 func(d, y *float32, count int)) int {
	count, done := vectors(len(d))
	if count > 0 {
		byLevel(avx2, avx512)(&d[0], &y[0], count)
	}
	return done
}

func eluBack(d, y []float32) int     { return slope(d, y, eluBackAVX2, eluBackAVX512) }
func reluBack(d, y []float32) int    { return slope(d, y, reluBackAVX2, reluBackAVX512) }
func tanhBack(d, y []float32) int    { return slope(d, y, tanhBackAVX2, tanhBackAVX512) }
func sigmoidBack(d, y []float32) int { return slope(d, y, sigmoidBackAVX2, sigmoidBackAVX512) }

func addScaled(y, x []float32, factor float32) int {
	count, done := vectors(len(y))
	if count > 0 {
		byLevel(addScaledAVX2, addScaledAVX512)(&y[0], &x[0], count, factor)
	}
	return done
}

func addProduct(y, a, b []float32) int {
	count, done := vectors(len(y))
	if count > 0 {
		byLevel(addProductAVX2, addProductAVX512)(&y[0], &a[0], &b[0], count)
	}
	return done
}

func addWaves(cos, sin []float64, turns []float32) int {
	count, done := vectors(len(turns))
	if count > 0 {
		byLevel(addWavesAVX2, addWavesAVX512)(&cos[0], &sin[0], &turns[0], count)
	}
	return done
}

func order(low, high []float32) int {
	count, done := vectors(len(low))
	if count > 0 {
		byLevel(orderAVX2, orderAVX512)(&low[0], &high[0], count)
	}
	return done
}

func drain(dst, src []float32) int {
	count, done := vectors(len(dst))
	if count > 0 {
		byLevel(drainAVX2, drainAVX512)(&dst[0], &src[0], count)
	}
	return done
}

func adam(a *Adam, w, g, m, v []float32) int {
	count, done := vectors(len(w))
	if count > 0 {
		byLevel(adamAVX2, adamAVX512)(&w[0], &g[0], &m[0], &v[0], count, a.Beta1, a.Beta2, a.Rate, a.Epsilon)
	}
	return done
}

func subScaled(g []float64, step float64, row []float32) {
	if Level == Plain {
		subScaledPlain(g, step, row)
		return
	}
	subScaledAVX2(&g[0], step, &row[0], len(g)/Lanes)
}
