package gnn

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// Train returns a network trained with Adam. It has the weights of the epoch
// with the least validation loss or, without validation, of the last epoch.
// The seed fixes the result, whatever the number of threads.
func Train(ctx context.Context, graphs *graph.Collection, targets Targets, config Config) (*Model, error) {
	src, err := config.admit(ctx, withEdgeData(graphs), true)
	if err == nil {
		err = targets.check(src.Len())
	}
	if err != nil {
		return nil, err
	}
	m := &Model{Config: config}
	if err := m.measure(ctx, src, targets); err != nil {
		return nil, err
	}
	t := &trainer{goal: m.objective(targets), random: rand.New(rand.NewPCG(config.Seed, 1))}
	if t.examples, err = m.encodeAll(ctx, src); err != nil {
		return nil, err
	}
	train, validation := targets.split(src.Len(), config.Validation, t.random)
	m.collectTypes(t.examples, train)
	if ctx, err = t.prepare(ctx, m); err != nil {
		return nil, err
	}
	return m, t.fit(ctx, m, train, validation)
}

// measure finds what the graphs and targets hold.
func (m *Model) measure(ctx context.Context, src *graph.Source, targets Targets) error {
	if targets.Classes != nil {
		m.Outputs = max(2, int(slices.Max(targets.Classes))+1)
	} else {
		m.Outputs, m.Targets = targets.Values.Dim, graph.Standardize(targets.Values)
	}
	m.Needs = src.Offers()
	if m.Orders[0] > 1 { // attributes enter through the vertices alone
		m.Needs.NodeAttributes, m.Needs.EdgeAttributes = 0, 0
		return nil
	}
	m.Nodes, m.Edges = graph.Standardize(src.NodeAttributes), src.StandardizeEdges()
	var labelled atomic.Bool
	err := src.Each(ctx, func() func(int, *graph.Graph) error {
		return func(_ int, g *graph.Graph) error {
			if slices.ContainsFunc(g.ArcLabels, func(l uint64) bool { return l != graph.Plain }) {
				labelled.Store(true)
			}
			return nil
		}
	})
	if m.Messages = labelled.Load() || m.Edges.Dim() > 0; err != nil {
		return err
	}
	return m.checkNeeds(src)
}

// collectTypes gives rows to the types of the training graphs, the most common
// first, so that those a batch meets lie close together.
func (m *Model) collectTypes(examples []*example, train []int) {
	for p := range len(m.Orders) + 1 {
		graphs := map[uint64]int{}
		for _, i := range train {
			for _, typ := range examples[i].parts()[p].distinct {
				graphs[typ]++
			}
		}
		types := slices.SortedFunc(maps.Keys(graphs), func(a, b uint64) int { return cmp.Or(graphs[b]-graphs[a], cmp.Compare(a, b)) })
		m.Types = append(m.Types, types)
	}
	for order := range m.Orders {
		var sets, neighbors float64
		for _, i := range train {
			l := &examples[i].levels[order]
			sets, neighbors = sets+float64(l.len()), neighbors+float64(len(l.local.Index))
		}
		m.MeanSets, m.MeanNeighbors = append(m.MeanSets, sets/float64(len(train))), append(m.MeanNeighbors, neighbors/max(1, sets))
	}
	known := m.tables()
	for _, x := range examples {
		x.number(known)
	}
}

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
	return run.Each(ctx, tasks, func() func(int) error {
		p := t.passes[min(int(taken.Add(1)), len(t.passes))-1]
		return func(task int) error {
			do(p, task)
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

// epoch learns from each graph once, and returns the mean loss. It leaves the
// epoch's weights in t.kept.
func (t *trainer) epoch(ctx context.Context, train []int, rate float64, stage *run.Stage) (total float64, err error) {
	t.random.Shuffle(len(train), func(i, j int) { train[i], train[j] = train[j], train[i] })
	left, averaged := (len(train)+t.BatchSize-1)/t.BatchSize, float32(0)
	for batch := range slices.Chunk(train, t.BatchSize) {
		loss, err := t.step(ctx, batch, rate)
		if total += loss; err != nil || !(total < math.MaxFloat32) {
			return total, err
		}
		stage.Add(float64(len(batch)))
		if left--; left == 0 || t.Average && left%averageEvery == 0 && left < averageEvery*averageOver {
			if averaged++; averaged == 1 {
				copy(t.kept, t.weights)
			}
			for i, share := 0, 1/averaged; i < len(t.kept) && averaged > 1; i++ {
				t.kept[i] += share * (t.weights[i] - t.kept[i])
			}
		}
	}
	return total / t.totalWeight(train), nil
}

// With Average, every fourth of an epoch's last steps counts, up to 32 of them.
const averageEvery, averageOver = 4, 32

func (t *trainer) fit(ctx context.Context, m *Model, train, validation []int) error {
	stage := run.Begin(ctx, "training", float64(m.Epochs)*float64(len(train)))
	rate, best, stalled, checked := m.Rate, math.Inf(1), 0, validation
	if len(validation) == 0 { // still make sure that the last step did not diverge
		checked = slices.Clone(train[:1])
	}
	for epoch := 0; epoch < m.Epochs && (m.StopAfter == 0 || stalled < m.StopAfter); epoch++ {
		began := time.Now()
		trainLoss, err := t.epoch(ctx, train, rate, stage)
		if err = cmp.Or(err, diverged(trainLoss, epoch)); err != nil {
			return err
		}
		t.weights, t.kept = t.kept, t.weights
		loss, err := t.meanLoss(ctx, checked)
		t.weights, t.kept = t.kept, t.weights
		if err = cmp.Or(err, diverged(loss, epoch)); err != nil {
			return err
		}
		if len(validation) == 0 {
			loss = math.NaN()
		}
		m.History = append(m.History, Epoch{trainLoss, loss, rate, time.Since(began).Seconds()})
		if len(validation) == 0 || loss < best {
			best, stalled, m.BestEpoch, m.Weights = loss, 0, epoch, append(m.Weights[:0], t.kept...)
		} else if stalled++; stalled%m.Patience == 0 {
			rate = max(rate*m.Decay, min(rate, m.MinRate))
		}
	}
	return nil
}

func diverged(loss float64, epoch int) error {
	if !(loss < math.MaxFloat32) {
		return fmt.Errorf("training diverged in epoch %d, with a loss of %g; lower learning_rate, or use the mean for pooling and aggregation", epoch+1, loss)
	}
	return nil
}
