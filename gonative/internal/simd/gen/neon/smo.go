package main

import "math"

// argmax tracks a maximum and its index in each lane.
type argmax struct {
	found                          word
	value, index, at, stride, mask vector
}

// field loads the 32 bits at an offset into all lanes.
func field(pointer word, offset int) vector {
	v := newVector()
	emit("FMOVS %d(%v), F%d", offset, pointer, v)
	emit("VDUP %v.S[0], %v.S4", v, v)
	return v
}

func newArgmax() argmax {
	found := arg("found")
	a := argmax{found, field(found, 4), field(found, 0), newVector(), bits32(4), newVector()}
	emit("VMOVQ $0x100000000, $0x300000002, %v", a.at)
	return a
}

func (a argmax) offer(x vector) {
	fcmgt.on(a.mask, x, a.value)
	where(a.mask, a.index, a.at)
	fmaxnm.on(a.value, a.value, x)
	native("VADD", singles, a.at, a.at, a.stride)
}

// store writes the maximum and the least index among the lanes that have it.
func (a argmax) store() {
	most := newVector()
	fmaxv.on(most, a.value)
	emit("FMOVS F%d, 4(%v)", most, a.found)
	emit("VDUP %v.S[0], %v.S4", most, most)
	fcmgt.on(a.mask, most, a.value)
	where(a.mask, a.index, bits32(math.MaxUint32))
	uminv.on(a.index, a.index)
	emit("FMOVS F%d, (%v)", a.index, a.found)
}

// smoStep rounds as its twin does, without FMA, so that both take the same path.
func smoStep() {
	function("smoStep", "gradient *float64, rise, fall, falling, a, b *float32, step float64, count int, found *int32", func() {
		gradient, rise, fall, falling, a, b := arg("gradient"), arg("rise"), arg("fall"), arg("falling"), arg("a"), arg("b")
		step, best := broadcast("step", doubles), newArgmax()
		least, g, x, y, d, t := field(best.found, 8), newVectors(2), newVector(), newVector(), newVector(), newVector()
		repeat(arg("count"), func() {
			load(a, x)
			load(b, y)
			peek(gradient, g...)
			for h := range g {
				widen[h].on(d, x)
				widen[h].on(t, y)
				fsub.double().on(d, d, t)
				fmul.double().on(d, d, step)
				fsub.double().on(g[h], g[h], d)
			}
			store(gradient, g...)
			for h := range g {
				narrow[h].on(x, g[h])
			}
			load(rise, t)
			fadd.on(t, t, x)
			best.offer(t)
			load(fall, t)
			fadd.on(t, t, x)
			store(falling, t)
			fminnm.on(least, least, t)
		})
		best.store()
		fminv.on(least, least)
		emit("FMOVS F%d, 8(%v)", least, best.found)
	})
}

func smoPartner() {
	function("smoPartner", "falling, diagonal, row *float32, most, self float32, count int, found *int32", func() {
		falling, diagonal, row := arg("falling"), arg("diagonal"), arg("row")
		most, self := broadcast("most", singles), broadcast("self", singles)
		zero, floor, best := real32(0), real32(1e-12), newArgmax()
		gain, curvature, t := newVector(), newVector(), newVector()
		repeat(arg("count"), func() {
			load(falling, gain)
			load(diagonal, curvature)
			load(row, t)
			fsub.on(gain, most, gain)
			fmaxnm.on(gain, gain, zero)
			fmul.on(gain, gain, gain)
			fadd.on(curvature, curvature, self)
			fadd.on(t, t, t)
			fsub.on(curvature, curvature, t)
			fmax.on(curvature, curvature, floor)
			fdiv.on(gain, gain, curvature)
			best.offer(gain)
		})
		best.store()
	})
}

func subScaled() {
	function("subScaled", "gradient *float64, step float64, row *float32, count int", func() {
		gradient, row, step := arg("gradient"), arg("row"), broadcast("step", doubles)
		g, x, t := newVectors(2), newVector(), newVector()
		repeat(arg("count"), func() {
			load(row, x)
			peek(gradient, g...)
			for h := range g {
				widen[h].on(t, x)
				fmul.double().on(t, t, step)
				fsub.double().on(g[h], g[h], t)
			}
			store(gradient, g...)
		})
	})
}
