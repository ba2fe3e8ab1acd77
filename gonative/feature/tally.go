package feature

import (
	"context"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Folding says how far a map may fold features that the consumer cannot tell apart.
type Folding int

// Each level allows what those before it do.
const (
	// Unfolded asks for every feature under its own colour.
	Unfolded Folding = iota
	// Duplicates lets one weighted feature stand for those whose counts are equal in every graph.
	Duplicates
	// Linear allows any features with the same products.
	Linear
)

// Tally adds up one graph's features and passes them on in batches. It serves
// one goroutine. Set its exported fields, then call [Tally.Count] per graph.
type Tally struct {
	Folding Folding
	// Emit receives each batch, and must not keep its slices.
	Emit func(*color.Counts) error
	// Trace, if set, receives each occurrence instead of Emit: count is added to
	// each of keys because of the vertices at, as refined for so many rounds.
	Trace func(keys []uint64, count float64, at []int32, round int)

	// Scale multiplies the kernel of the graph with itself, and so its root
	// multiplies the features. Maps change it rather than their counts, which
	// then stay whole numbers.
	Scale float64

	ctx     context.Context
	err     error
	round   int
	salt    uint64 // gives the features columns of their own
	copies  uint16 // multiplies their weights
	again   bool   // whether the counter has just seen these edges under other labels
	zeros   bool   // whether counts, unweighted, may have cancelled out
	table   color.Table
	counts  []float64
	weights []uint16
	ids     []int32
	queue   color.Counts // single additions, until there are enough for the table
	batch   color.Counts
	checked int // the number of features for which memory was last reserved
	key     [1]uint64
	at      []int32
}

// Count runs a counter on g.
func (t *Tally) Count(ctx context.Context, count Counter, g *graph.Graph) error {
	t.ctx, t.err, t.Scale, t.round, t.salt, t.copies = ctx, nil, 1, 0, 0, 1
	if err := count(ctx, g, t); err != nil {
		return err
	}
	return t.Round(0)
}

// Round ends a batch and assigns the features that follow to a round of
// refinement. They must have other colours than all before. An error, which
// also reports cancellation, should end the count.
func (t *Tally) Round(round int) error {
	t.drain()
	if t.table.Len() > 0 && t.err == nil {
		t.batch = color.Counts{Keys: t.table.Keys, Values: t.counts, Weights: t.weights, Round: t.round}
		if t.zeros {
			t.dropZeros()
		}
		if t.salt != 0 {
			for i := range t.batch.Keys {
				t.batch.Keys[i] ^= t.salt
			}
		}
		if t.copies > 1 {
			t.batch.Weights = t.growWeights()[:len(t.batch.Keys)]
			for i := range t.weights {
				t.weights[i] *= t.copies
			}
		}
		t.err = t.Emit(&t.batch)
	}
	t.table.Reset()
	t.counts, t.weights, t.round, t.zeros = t.counts[:0], t.weights[:0], round, false
	return t.Err()
}

func (t *Tally) dropZeros() {
	keys, values := t.batch.Keys[:0], t.batch.Values[:0]
	for i, count := range t.batch.Values {
		if count != 0 {
			keys, values = append(keys, t.batch.Keys[i]), append(values, count)
		}
	}
	t.batch.Keys, t.batch.Values = keys, values
}

// Err reports cancellation or a lack of memory. Long loops should ask now and then.
func (t *Tally) Err() error {
	if t.err == nil {
		t.err = t.ctx.Err()
	}
	return t.err
}

// Add counts occurrences of a feature that the vertices at form.
func (t *Tally) Add(key uint64, count float64, at ...int32) {
	if t.Trace != nil {
		t.key[0], t.at = key^t.salt, append(t.at[:0], at...)
		t.Trace(t.key[:], count, t.at, t.round)
		return
	}
	t.queue.Keys, t.queue.Values = append(t.queue.Keys, key), append(t.queue.Values, count)
	if len(t.queue.Keys) == 512 {
		t.drain()
	}
}

func (t *Tally) drain() {
	if len(t.queue.Keys) > 0 {
		t.addWeighted(t.queue.Keys, t.queue.Values, nil)
		t.queue.Keys, t.queue.Values = t.queue.Keys[:0], t.queue.Values[:0]
	}
}

// AddVertices counts the colour of each vertex.
func (t *Tally) AddVertices(colors []uint64) { t.AddTuples(colors, len(colors), 1) }

// AddTuples counts the colour of each k-tuple of n vertices, in lexicographic order.
func (t *Tally) AddTuples(colors []uint64, n, k int) {
	if t.Trace == nil {
		t.addEach(colors)
		return
	}
	at := make([]int32, k)
	for i, c := range colors {
		for j, rest := k-1, i; j >= 0; j, rest = j-1, rest/n {
			at[j] = int32(rest % n)
		}
		if t.Add(c, 1, at...); t.Err() != nil {
			return
		}
	}
}

// addEach counts each key once. It cannot be traced.
func (t *Tally) addEach(keys []uint64) {
	for len(keys) > 0 {
		n := min(len(keys), 1<<12)
		ids := t.number(keys[:n])
		sums := t.counts
		for _, id := range ids {
			sums[id]++
		}
		t.padWeights()
		if keys = keys[n:]; len(keys) > 0 && t.Err() != nil {
			return
		}
	}
}

// addWeighted counts features that each stand for weights[i], or for one if
// there are no weights. It cannot be traced.
func (t *Tally) addWeighted(keys []uint64, counts []float64, weights []uint16) {
	before := len(t.counts)
	ids := t.number(keys)
	sums, counts := t.counts, counts[:len(ids)]
	if len(weights) == 0 {
		for i, id := range ids {
			sums[id] += counts[i]
		}
		t.padWeights()
		return
	}
	if len(t.weights) < before {
		t.growWeights()
	}
	t.weights = slices.Grow(t.weights, cap(sums)-len(t.weights))[:len(sums)]
	all, weights := t.weights, weights[:len(ids)]
	for i, id := range ids {
		sums[id] += counts[i]
		all[id] = weights[i]
	}
}

// padWeights gives new features the weight 1, if there are weights.
func (t *Tally) padWeights() {
	if len(t.weights) > 0 {
		t.growWeights()
	}
}

// number returns the places of keys in counts, or none after an error.
func (t *Tally) number(keys []uint64) []int32 {
	if size := t.table.Len() + len(keys); size > max(1<<20, 2*t.checked) && t.err == nil {
		t.checked = size
		t.err = run.Reserve(t.ctx, 96*float64(size), "counting its features", "choose smaller parameters, or SampledWL")
	}
	if t.err != nil {
		return nil
	}
	t.table.Number(keys, run.Resize(&t.ids, len(keys)))
	old, now := len(t.counts), t.table.Len()
	if now > cap(t.counts) {
		t.counts = append(run.Make[float64](cap(t.table.Keys))[:0], t.counts...)
	}
	t.counts = t.counts[:now]
	clear(t.counts[old:])
	return t.ids
}

func (t *Tally) growWeights() []uint16 {
	old := len(t.weights)
	t.weights = slices.Grow(t.weights, cap(t.counts)-old)[:len(t.counts)]
	fresh := t.weights[old:]
	for i := range fresh {
		fresh[i] = 1
	}
	return t.weights
}
