package gnn

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/color"
	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// shards is the number of parts into which a batch is dealt. Each sums its own
// gradient, and these are added in order, so threads cannot change the rounding.
const shards = 16

type shard struct {
	gradient *gradient
	graphs   []int
	work     int
	loss     float64
}

type trainer struct {
	*network
	examples []*example
	goal     *objective
	random   *rand.Rand

	passes        []*pass
	shards        []shard
	sum, kept     []float32
	first, second []float32 // Adam's moments
	steps         int
}

// prepare allocates everything, and returns ctx with as many threads as fit.
func (t *trainer) prepare(ctx context.Context, m *Model) (context.Context, error) {
	t.network = m.layout()
	if err := run.Reserve(ctx, 4*float64(t.size)*(shards+7), "training so many weights", "lower width, or use fewer distinct labels"); err != nil {
		return nil, err
	}
	t.initialize()
	t.sum, t.first, t.second = make([]float32, t.size), make([]float32, t.size), make([]float32, t.size)
	t.kept = make([]float32, t.size)
	for range min(shards, m.BatchSize) {
		t.shards = append(t.shards, shard{gradient: newGradient(t.size)})
	}
	bytes := make([]float64, len(t.examples))
	for i, x := range t.examples {
		bytes[i] = m.scratchBytes(x)
	}
	ctx, err := run.Admit(ctx, bytes, setsAdvice)
	if err != nil {
		return nil, err
	}
	for range run.Workers(ctx) {
		t.passes = append(t.passes, t.newPass())
	}
	t.transposeAll()
	if m.HeadOnly {
		err = t.each(ctx, len(t.examples), func(p *pass, i int) { t.examples[i].pooled = slices.Clone(p.embed(t.examples[i]).Data) })
	}
	return ctx, err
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

// learn adds factor times the gradient of graph i's loss, and returns that loss.
func (p *pass) learn(x *example, goal *objective, i int, factor, dropout float64, seed uint64) float64 {
	y := p.layers.forward(p, p.embed(x), dropout, seed)
	loss := goal.loss(y.Data, i, factor)
	if dz := p.layers.backward(p, y); x.pooled == nil {
		p.embedBack(x, dz.Data)
	}
	return loss
}

func (t *trainer) totalWeight(graphs []int) (total float64) {
	for _, i := range graphs {
		total += t.goal.weight(i)
	}
	return total
}

// step learns from one batch, which it reorders, and returns the sum of its losses.
func (t *trainer) step(ctx context.Context, batch []int, rate float64) (loss float64, err error) {
	slices.SortStableFunc(batch, func(i, j int) int { return t.examples[j].work - t.examples[i].work })
	for s := range t.shards {
		t.shards[s] = shard{gradient: t.shards[s].gradient, graphs: t.shards[s].graphs[:0]}
	}
	for _, i := range batch { // the largest first, each to the shard with the least work
		least := &t.shards[0]
		for s := range t.shards {
			if t.shards[s].work < least.work {
				least = &t.shards[s]
			}
		}
		least.graphs, least.work = append(least.graphs, i), least.work+t.examples[i].work
	}
	t.steps++
	factor, seed := 1/t.totalWeight(batch), color.Join(^t.Seed, uint64(t.steps))
	err = t.each(ctx, len(t.shards), func(p *pass, s int) {
		p.gradient = t.shards[s].gradient
		for _, i := range t.shards[s].graphs {
			if ctx.Err() == nil {
				t.shards[s].loss += p.learn(t.examples[i], t.goal, i, factor, t.Dropout, color.Join(seed, uint64(i)))
			}
		}
	})
	for _, s := range t.shards {
		loss += s.loss
	}
	return loss, cmp.Or(err, t.update(ctx, rate))
}

// update adds up the shards' gradients and applies them, tensor by tensor.
func (t *trainer) update(ctx context.Context, rate float64) error {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	correction := math.Sqrt(1 - math.Pow(beta2, float64(t.steps)))
	adam := simd.Adam{
		Beta1: beta1, Beta2: beta2,
		Rate: float32(rate * correction / (1 - math.Pow(beta1, float64(t.steps)))), Epsilon: float32(epsilon * correction),
	}
	tensors := t.tensors
	if t.HeadOnly {
		tensors = tensors[len(tensors)-2*len(t.layers):]
	}
	err := run.For(ctx, len(tensors), func(i int) error {
		tensor := tensors[i]
		for lo, end := tensor.Offset, tensor.Offset+tensor.Rows*tensor.Cols; lo < end; {
			hi := min(end, (lo/gradientChunk+1)*gradientChunk)
			for _, s := range t.shards {
				if s.gradient.touched[lo/gradientChunk] {
					simd.Drain(t.sum[lo:hi], s.gradient.values[lo:hi])
				}
			}
			adam.Apply(t.weights[lo:hi], t.sum[lo:hi], t.first[lo:hi], t.second[lo:hi])
			lo = hi
		}
		t.transpose(tensor)
		return nil
	})
	for _, s := range t.shards {
		clear(s.gradient.touched)
	}
	return err
}

// meanLoss evaluates the graphs without dropout.
func (t *trainer) meanLoss(ctx context.Context, graphs []int) (float64, error) {
	losses := make([]float64, len(graphs))
	err := t.each(ctx, len(graphs), func(p *pass, n int) {
		losses[n] = t.goal.loss(p.layers.forward(p, p.embed(t.examples[graphs[n]]), 0, 0).Data, graphs[n], 0)
	})
	return floats.Sum(losses) / t.totalWeight(graphs), err
}
