package gnn

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"lemango/gonative/color"
	"lemango/gonative/internal/simd"
	"lemango/gonative/internal/tape"
	"lemango/gonative/run"
)

// maxShards bounds the parts into which a batch is dealt. Each sums its own
// gradient, and these are added in order, so threads cannot change the rounding.
const maxShards = 16

type shard struct {
	gradient *tape.Gradient
	places   []int // in the batch
	work     int
	loss     float64
}

type trainer struct {
	*network
	train      []*example
	meanWeight float64
	seed       uint64 // of the batches and the dropout
	random     *rand.Rand

	passes        []*pass
	shards        []shard
	sum, kept     []float32
	first, second []float32 // Adam's moments
	steps         int
	rate          float64
}

// newTrainer allocates everything, and returns ctx with as many threads as fit.
func newTrainer(ctx context.Context, m *Model, train, validation []*example, start *Model) (context.Context, *trainer, error) {
	t := &trainer{
		network: m.layout(), train: train, meanWeight: totalWeight(train) / float64(len(train)),
		seed: m.Seed, rate: m.Rate,
	}
	if err := run.Reserve(ctx, 4*float64(t.size)*(maxShards+7), "training so many weights", "lower width, or use fewer distinct labels"); err != nil {
		return nil, nil, err
	}
	if start == nil {
		t.initialize()
	} else {
		t.resume(start)
		for _, w := range start.Weights { // so that one warm start after another does not repeat its batches
			t.seed += uint64(math.Float32bits(w))
		}
	}
	t.random = rand.New(rand.NewPCG(t.seed, 1))
	t.sum, t.kept, t.first, t.second = make([]float32, t.size), make([]float32, t.size), make([]float32, t.size), make([]float32, t.size)
	for range min(maxShards, m.BatchSize) {
		t.shards = append(t.shards, shard{gradient: tape.NewGradient(t.size)})
	}
	examples := slices.Concat(train, validation)
	bytes := make([]float64, slices.MaxFunc(examples, func(x, y *example) int { return x.place - y.place }).place+1)
	for _, x := range examples {
		bytes[x.place] = max(bytes[x.place], t.scratchBytes(x))
	}
	ctx, err := run.Admit(ctx, bytes, setsAdvice)
	if err != nil {
		return nil, nil, err
	}
	for range run.Workers(ctx) {
		t.passes = append(t.passes, t.newPass())
	}
	if adapt := m.architecture().adapt; adapt != nil && start == nil {
		const sampleSize = 128
		var sample []*example
		for _, i := range t.random.Perm(len(train))[:min(len(train), sampleSize)] {
			sample = append(sample, train[i])
		}
		adapt(ctx, t.passes[0], sample)
	}
	t.transpose(t.tensors...)
	if m.HeadOnly {
		err = t.each(ctx, len(examples), func(p *pass, i int) { examples[i].pooled = slices.Clone(p.embed(examples[i]).Data) })
	}
	return ctx, t, err
}

// resume takes the weights of an earlier model. New types only add rows at the ends
// of tensors. In a table those start at zero, so that the outputs start as they were.
func (n *network) resume(start *Model) {
	n.initialize()
	for i, old := range start.Tensors() {
		t := n.tensors[i]
		if t.table {
			clear(n.weights.Of(t.Parameter).Data)
		}
		copy(n.weights.Of(t.Parameter).Data, start.Weights[old.Offset:old.End()])
	}
}

// each runs tasks in parallel, each thread with its own pass.
func (t *trainer) each(ctx context.Context, tasks int, do func(p *pass, task int)) error {
	var taken atomic.Int32
	t.idle.Store(int32(len(t.passes) - tasks))
	return run.Each(ctx, tasks, func() func(int) error {
		p := t.passes[min(int(taken.Add(1)), len(t.passes))-1]
		return func(task int) error {
			do(p, task)
			t.idle.Add(1)
			return nil
		}
	})
}

// learn adds factor times the gradient of an example's loss, and returns that loss.
func (p *pass) learn(x *example, factor float64, drop dropout) float64 {
	y := p.head.apply(p, x, p.embed(x), drop)
	loss := p.loss(x, y.Data, p.Slope(y).Data, factor)
	p.Backward()
	return loss
}

// deal gives each graph of a batch, the largest first, to the shard with the least work.
func (t *trainer) deal(batch []*example) {
	slices.SortStableFunc(batch, func(x, y *example) int { return y.work - x.work })
	for s := range t.shards {
		t.shards[s] = shard{gradient: t.shards[s].gradient, places: t.shards[s].places[:0]}
	}
	for place, x := range batch {
		least := &t.shards[0]
		for s := range t.shards {
			if t.shards[s].work < least.work {
				least = &t.shards[s]
			}
		}
		least.places, least.work = append(least.places, place), least.work+x.work
	}
}

// step learns from one batch, which it reorders, and returns the sum of its losses.
func (t *trainer) step(ctx context.Context, batch []*example) (loss float64, err error) {
	t.deal(batch)
	t.steps++
	factor, seed := 1/(t.meanWeight*float64(len(batch))), color.Join(^t.seed, uint64(t.steps))
	err = t.each(ctx, len(t.shards), func(p *pass, s int) {
		p.Gradient = t.shards[s].gradient
		for _, place := range t.shards[s].places {
			if ctx.Err() == nil {
				t.shards[s].loss += p.learn(batch[place], factor, dropout{t.Dropout, color.Join(seed, uint64(place))})
			}
		}
	})
	for _, s := range t.shards {
		loss += s.loss
	}
	return loss, cmp.Or(err, t.update(ctx))
}

// update adds up the shards' gradients and applies them, tensor by tensor.
func (t *trainer) update(ctx context.Context) error {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	correction := math.Sqrt(1 - math.Pow(beta2, float64(t.steps)))
	adam := simd.Adam{
		Beta1: beta1, Beta2: beta2,
		Rate: float32(t.rate * correction / (1 - math.Pow(beta1, float64(t.steps)))), Epsilon: float32(epsilon * correction),
	}
	tensors := t.tensors
	if t.HeadOnly {
		tensors = tensors[t.head.firstTensor:]
	}
	err := run.For(ctx, len(tensors), func(i int) error {
		tensor := tensors[i]
		lo, hi := tensor.Offset, tensor.End()
		for _, s := range t.shards {
			s.gradient.Drain(t.sum, lo, hi)
		}
		weights, isBias := t.weights.Values[lo:hi], tensor.spread == 0
		if t.WeightDecay > 0 && !isBias {
			simd.AddScaled(weights, weights, -float32(t.rate*t.WeightDecay))
		}
		adam.Apply(weights, t.sum[lo:hi], t.first[lo:hi], t.second[lo:hi])
		t.transpose(tensor)
		return nil
	})
	for _, s := range t.shards {
		s.gradient.Forget()
	}
	return err
}
