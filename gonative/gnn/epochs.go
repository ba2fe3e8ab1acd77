package gnn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/calibrate"
	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// fit runs the epochs, and gives the model its weights, history and calibration.
func (m *Model) fit(ctx context.Context, train, validation []*example, start *Model) error {
	ctx, t, err := newTrainer(ctx, m, train, validation, start)
	if err != nil {
		return err
	}
	stage := run.Begin(ctx, "training", float64(m.Epochs)*float64(len(train)))
	best, stalled, checked := math.Inf(1), 0, validation
	if len(validation) == 0 { // still make sure that the last step did not diverge
		checked = slices.Clone(train[:1])
	}
	for epoch := 0; epoch < m.Epochs && (m.StopAfter == 0 || stalled < m.StopAfter); epoch++ {
		began := time.Now()
		trainLoss, err := t.epoch(ctx, stage)
		if err = cmp.Or(err, diverged(trainLoss, epoch)); err != nil {
			return err
		}
		loss, err := t.meanLoss(ctx, t.kept, checked)
		if err = cmp.Or(err, diverged(loss, epoch)); err != nil {
			return err
		}
		if len(validation) == 0 {
			loss = math.NaN()
		}
		m.History = append(m.History, Epoch{trainLoss, loss, t.rate, time.Since(began).Seconds()})
		if len(validation) == 0 || loss < best {
			best, stalled, m.BestEpoch, m.Weights = loss, 0, epoch, append(m.Weights[:0], t.kept...)
			continue
		}
		stalled++
		if stalled%m.Patience == 0 {
			t.rate = max(t.rate*m.Decay, min(t.rate, m.MinRate))
		}
	}
	if m.regression() || len(validation) == 0 {
		return nil
	}
	m.Calibration, err = t.calibrate(ctx, validation)
	return err
}

func diverged(loss float64, epoch int) error {
	if !(loss < math.MaxFloat32) {
		return fmt.Errorf("training diverged in epoch %d, with a loss of %g; lower learning_rate, or use the mean for pooling and aggregation", epoch+1, loss)
	}
	return nil
}

// With Average, every fourth of an epoch's last steps counts, up to 32 of them.
const averageEvery, averageOver = 4, 32

// epoch learns from each graph once, and returns the mean loss. It leaves the
// epoch's weights in t.kept.
func (t *trainer) epoch(ctx context.Context, stage *run.Stage) (total float64, err error) {
	t.random.Shuffle(len(t.train), func(i, j int) { t.train[i], t.train[j] = t.train[j], t.train[i] })
	batches := (len(t.train) + t.BatchSize - 1) / t.BatchSize
	left, averaged := batches, float32(0)
	for batch := range slices.Chunk(t.train, t.BatchSize) {
		if t.CosineDecay {
			t.rate = t.cosineRate((float64(t.steps) + 0.5) / (float64(t.Epochs) * float64(batches)))
		}
		loss, err := t.step(ctx, batch)
		total += loss
		if err != nil || !(total < math.MaxFloat32) {
			return total, err
		}
		stage.Add(float64(len(batch)))
		left--
		if left == 0 || t.Average && left%averageEvery == 0 && left < averageEvery*averageOver {
			averaged++
			simd.AddScaled(t.kept, t.kept, -1/averaged)
			simd.AddScaled(t.kept, t.weights.Values, 1/averaged)
		}
	}
	return total / (t.meanWeight * float64(len(t.train))), nil
}

// cosineRate returns the rate when a share of all steps is done.
func (c *Config) cosineRate(done float64) float64 {
	const warmUp = 0.02
	least := min(c.Rate, c.MinRate)
	return min(1, done/warmUp) * (least + (c.Rate-least)*(1+math.Cos(math.Pi*done))/2)
}

// withWeights runs the examples in parallel, under other weights than those in training.
func (t *trainer) withWeights(ctx context.Context, weights []float32, examples []*example, use func(p *pass, i int, y []float32)) error {
	training := t.weights.Values
	defer func() { t.weights.Values = training }()
	t.weights.Values = weights
	return t.each(ctx, len(examples), func(p *pass, i int) { use(p, i, p.outputs(examples[i])) })
}

func (t *trainer) meanLoss(ctx context.Context, weights []float32, examples []*example) (float64, error) {
	losses := make([]float64, len(examples))
	err := t.withWeights(ctx, weights, examples, func(p *pass, i int, y []float32) {
		losses[i] = t.loss(examples[i], y, p.Matrix(1, len(y)).Data, 0)
	})
	return floats.Sum(losses) / totalWeight(examples), err
}

// calibrate finds the temperature of each task on the validation graphs. It changes no predicted class.
func (t *trainer) calibrate(ctx context.Context, validation []*example) (calibrate.Calibration, error) {
	width := t.scoreCount()
	held := calibrate.HeldOut{Scores: make([]float64, len(validation)*width)}
	held.Questions, held.Classes = t.Questions()
	for _, x := range validation {
		held.Truth = append(held.Truth, x.classes...)
		for task := range x.classes {
			held.Weights = append(held.Weights, x.weight*x.classWeight(task))
		}
	}
	err := t.withWeights(ctx, t.Weights, validation, func(_ *pass, i int, y []float32) {
		t.writeScores(held.Scores[i*width:][:width], validation[i], y)
	})
	if err != nil {
		return nil, err
	}
	return calibrate.FitSlopes(ctx, held)
}
