package main

import "math"

// eachVector loops over count vectors of the named arrays. It stores those of the first few, as body leaves them.
func eachVector(names []string, written int, body func(v []vector)) {
	pointers, vs := make([]word, len(names)), newVectors(len(names))
	for i, name := range names {
		pointers[i] = arg(name)
	}
	repeat(arg("count"), func() {
		for i, pointer := range pointers[:written] {
			peek(pointer, vs[i])
		}
		for i, pointer := range pointers[written:] {
			load(pointer, vs[written+i])
		}
		body(vs)
		for i, pointer := range pointers[:written] {
			store(pointer, vs[i])
		}
	})
}

// expm1 loads its constants, and returns what replaces r ≤ 0 by exp(r) − 1, in the way of package simd's expm1.
func expm1(one vector) func(r vector) {
	floor, log2e, round := real32(-30), real32(math.Log2E), real32(1<<23+1<<22+127)
	var series []vector
	for degree, term := 1, 1.0; degree <= 6; degree++ {
		term *= math.Ln2 / float64(degree)
		series = append(series, real32(float32(term)))
	}
	return func(r vector) {
		n, f := newVector(), newVector()
		fmax.on(r, r, floor)
		fmul.on(r, r, log2e)
		fadd.on(n, r, round)
		fsub.on(f, n, round)
		fsub.on(f, r, f)
		emit("VSHL $23, %v.S4, %v.S4", n, n)
		q := series[5]
		for degree := 4; degree >= 0; degree-- {
			next := newVector()
			assign(next, series[degree])
			fmla.on(next, q, f)
			q = next
		}
		fmul.on(q, q, f)
		fsub.on(r, n, one)
		fmla.on(r, n, q)
	}
}

func activations() {
	const parameters = "x *float32, count int"
	each := func(body func(x vector)) { eachVector([]string{"x"}, 1, func(v []vector) { body(v[0]) }) }
	function("elu", parameters, func() {
		zero, negative, expm1 := real32(0), newVector(), expm1(real32(1))
		each(func(x vector) {
			fmin.on(negative, x, zero)
			expm1(negative)
			fmax.on(x, x, zero)
			fadd.on(x, x, negative)
		})
	})
	function("relu", parameters, func() {
		zero := real32(0)
		each(func(x vector) { fmax.on(x, x, zero) })
	})
	// tanh(−|x|) is e / (e + 2) with e = exp(−2|x|) − 1. It gets the sign of x.
	function("tanh", parameters, func() {
		two, sign, e, t, expm1 := real32(2), bits32(1<<31), newVector(), newVector(), expm1(real32(1))
		each(func(x vector) {
			native("VORR", bytes, e, x, sign)
			fadd.on(e, e, e)
			expm1(e)
			fadd.on(t, e, two)
			fdiv.on(e, e, t)
			native("VBIF", bytes, x, e, sign)
		})
	})
}

// slopes multiply d by the slope of an activation that gave y.
func slopes() {
	slope := func(name string, constant float32, body func(d, y, constant, t vector)) {
		function(name, "d, y *float32, count int", func() {
			c, t := real32(constant), newVector()
			eachVector([]string{"d", "y"}, 1, func(v []vector) { body(v[0], v[1], c, t) })
		})
	}
	slope("eluBack", 1, func(d, y, one, t vector) {
		fadd.on(t, y, one)
		fmin.on(t, t, one)
		fmul.on(d, d, t)
	})
	slope("reluBack", 0, func(d, y, zero, t vector) {
		fcmge.on(t, zero, y)
		where(t, d, zero)
	})
	slope("tanhBack", 1, func(d, y, one, t vector) {
		assign(t, one)
		fmls.on(t, y, y)
		fmul.on(d, d, t)
	})
	slope("sigmoidBack", 0, func(d, y, _, _ vector) {
		fmls.on(y, y, y)
		fmul.on(d, d, y)
	})
}

func sums() {
	function("addScaled", "y, x *float32, count int, factor float32", func() {
		factor := broadcast("factor", singles)
		eachVector([]string{"y", "x"}, 1, func(v []vector) { fmla.on(v[0], v[1], factor) })
	})
	function("addProduct", "y, a, b *float32, count int", func() {
		eachVector([]string{"y", "a", "b"}, 1, func(v []vector) { fmla.on(v[0], v[1], v[2]) })
	})
	function("drain", "dst, src *float32, count int", func() {
		zero := real32(0)
		eachVector([]string{"dst", "src"}, 2, func(v []vector) {
			fadd.on(v[0], v[0], v[1])
			assign(v[1], zero)
		})
	})
}

// adam calls the gradient slope, since g is a register to Go's assembler.
func adam() {
	function("adam", "w, slope, m, v *float32, count int, beta1, beta2, rate, epsilon float32", func() {
		beta1, beta2 := broadcast("beta1", singles), broadcast("beta2", singles)
		rate, epsilon := broadcast("rate", singles), broadcast("epsilon", singles)
		zero, floor, t := real32(0), real32(1e-30), newVector()
		average := func(moment, news, beta vector) {
			fsub.on(moment, moment, news)
			assign(t, news)
			fmla.on(t, moment, beta)
			fadd.on(moment, t, floor)
		}
		eachVector([]string{"w", "slope", "m", "v"}, 4, func(vs []vector) {
			w, g, m, v := vs[0], vs[1], vs[2], vs[3]
			average(m, g, beta1)
			fmul.on(g, g, g)
			average(v, g, beta2)
			fsqrt.on(t, v)
			fadd.on(t, t, epsilon)
			fdiv.on(t, m, t)
			fmls.on(w, t, rate)
			assign(g, zero)
		})
	})
}
