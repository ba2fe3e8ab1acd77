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

	"lemango/gonative/graph"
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
