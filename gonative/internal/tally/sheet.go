package tally

import (
	"context"
	"math"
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

// Occurrence is a place where features are counted.
type Occurrence struct {
	Keys  []uint64 // Count is added to each; they are the same whenever the first is
	Count float64
	At    []int32 // the vertices that form them
	Round int
}

// Sheet adds up one graph's features after another's. It serves one goroutine.
// Make one with [Counting] or [Tracing].
type Sheet struct {
	folding    Folding
	undirected bool
	emit       func(*color.Counts) error
	trace      func(Occurrence)
	tally      Tally

	ctx       context.Context
	err       error
	vertices  int
	scale     float64
	round     int
	salt      uint64 // gives the features columns of their own
	copies    uint16 // multiplies their weights
	sameEdges bool
	zeros     bool // whether counts, unweighted, may have cancelled out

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

// Counting returns a sheet that passes the sums to emit in batches, whose slices it must not keep.
func Counting(folding Folding, emit func(*color.Counts) error) *Sheet {
	return &Sheet{folding: folding, emit: emit}
}

// Tracing returns a sheet that sums nothing, and passes each occurrence to visit.
func Tracing(visit func(Occurrence)) *Sheet { return &Sheet{trace: visit} }

// Inner returns a counting sheet for a framework's base, which folds no more than duplicates.
func (s *Sheet) Inner(emit func(*color.Counts) error) *Sheet {
	return Counting(min(s.folding, Duplicates), emit)
}

// Count runs a counter on g.
func (s *Sheet) Count(ctx context.Context, count Counter, g *graph.Graph) error {
	return s.Recount(ctx, count, g, false)
}

// Recount is [Sheet.Count], and says whether the counter has just seen these edges under other labels.
func (s *Sheet) Recount(ctx context.Context, count Counter, g *graph.Graph, sameEdges bool) error {
	s.ctx, s.err, s.tally.sheet, s.vertices = ctx, nil, s, g.N
	s.scale, s.round, s.salt, s.copies, s.sameEdges = 1, 0, 0, 1, sameEdges
	if err := count(ctx, g, &s.tally); err != nil {
		return err
	}
	return s.Round(0)
}

// Pass lets a framework count one of several relabellings of a graph, which together
// have this scale. Each number has columns of its own, and stands for so many copies.
func (s *Sheet) Pass(count Counter, g *graph.Graph, number, copies int, scale float64) error {
	s.scale, s.salt, s.copies = scale, color.Mix(uint64(number)), uint16(copies)
	if err := count(s.ctx, g, &s.tally); err != nil {
		return err
	}
	s.sameEdges = true
	return s.Round(0)
}

// Folding returns how far the map may fold features.
func (s *Sheet) Folding() Folding { return s.folding }

// PromiseUndirected says that the counts will only ever meet those of undirected graphs, and are of such.
func (s *Sheet) PromiseUndirected() { s.undirected = true }

// AllUndirected reports that promise. One weighted feature may then stand for
// those whose counts are equal in every undirected graph.
func (s *Sheet) AllUndirected() bool { return s.undirected }

// IsTracing reports whether each occurrence must be added with its vertices.
func (s *Sheet) IsTracing() bool { return s.trace != nil }

type poolingKey struct{}

// WithPooling says that of the occurrences traced under ctx only each vertex's share matters.
func WithPooling(ctx context.Context) context.Context {
	return context.WithValue(ctx, poolingKey{}, true)
}

// MayPool reports whether a trace may give any vertices and counts that leave each vertex its share.
func (s *Sheet) MayPool() bool { return s.ctx.Value(poolingKey{}) != nil }

// SameEdges reports whether the counter has just seen these edges under other labels.
func (s *Sheet) SameEdges() bool { return s.sameEdges }

// Scale returns what multiplies the kernel of the graph with itself. Its root multiplies the features.
func (s *Sheet) Scale() float64 { return s.scale }

// DivideKernel divides the scale. Maps change that rather than their counts, which then stay whole numbers.
func (s *Sheet) DivideKernel(by float64) { s.scale /= by }

// Forward passes on a batch that a framework has summed, at the scale of its base.
func (s *Sheet) Forward(c *color.Counts, base *Sheet) error {
	s.scale = base.scale
	return s.emit(c)
}

// Trace passes on an occurrence of several features at once. Their keys come from [Sheet.Column].
func (s *Sheet) Trace(o Occurrence) { s.trace(o) }

// Column returns the key under which a colour is now counted.
func (s *Sheet) Column(key uint64) uint64 { return key ^ s.salt }

// Correct adds a count of either sign. A feature whose counts cancel out is dropped.
func (s *Sheet) Correct(key uint64, count float64) {
	s.Add(key, count)
	s.zeros = true
}

func (s *Sheet) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Round ends a batch and assigns the features that follow to a round of
// refinement. They must have other colours than all before. An error, which
// also reports cancellation, should end the count.
func (s *Sheet) Round(round int) error { return s.endBatch(round, false) }

// EndBlock ends a batch whose counts are scaled to length 1 wherever they are
// multiplied. The round stays, and the rest is as for [Sheet.Round].
func (s *Sheet) EndBlock() error { return s.endBatch(s.round, true) }

func (s *Sheet) endBatch(round int, unit bool) error {
	s.drain()
	if s.table.Len() > 0 && s.err == nil {
		s.batch = color.Counts{Keys: s.table.Keys, Values: s.counts, Weights: s.weights, Round: s.round}
		if s.zeros {
			s.dropZeros()
		}
		if unit {
			s.batch.Divisor = length(&s.batch)
		}
		if s.salt != 0 {
			for i := range s.batch.Keys {
				s.batch.Keys[i] ^= s.salt
			}
		}
		if s.copies > 1 {
			s.batch.Weights = s.growWeights()[:len(s.batch.Keys)]
			for i := range s.weights {
				s.weights[i] *= s.copies
			}
		}
		s.err = s.emit(&s.batch)
	}
	s.table.Reset()
	s.counts, s.weights, s.round, s.zeros = s.counts[:0], s.weights[:0], round, false
	return s.Err()
}

func length(c *color.Counts) float64 {
	var squares float64
	for i, x := range c.Values {
		squares += float64(c.Weight(i)) * x * x
	}
	return math.Sqrt(squares)
}

func (s *Sheet) dropZeros() {
	keys, values := s.batch.Keys[:0], s.batch.Values[:0]
	for i, count := range s.batch.Values {
		if count != 0 {
			keys, values = append(keys, s.batch.Keys[i]), append(values, count)
		}
	}
	s.batch.Keys, s.batch.Values = keys, values
}

// Err reports cancellation or a lack of memory. Long loops should ask now and then.
func (s *Sheet) Err() error {
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	return s.err
}

// Add counts occurrences of a feature that the vertices at form.
func (s *Sheet) Add(key uint64, count float64, at ...int32) {
	if s.trace != nil {
		s.key[0], s.at = key^s.salt, append(s.at[:0], at...)
		s.trace(Occurrence{s.key[:], count, s.at, s.round})
		return
	}
	s.queue.Keys, s.queue.Values = append(s.queue.Keys, key), append(s.queue.Values, count)
	if len(s.queue.Keys) == 512 {
		s.drain()
	}
}

func (s *Sheet) drain() {
	if len(s.queue.Keys) > 0 {
		s.AddWeighted(s.queue.Keys, s.queue.Values, nil)
		s.queue.Keys, s.queue.Values = s.queue.Keys[:0], s.queue.Values[:0]
	}
}

// AddVertices counts the colour of each vertex.
func (s *Sheet) AddVertices(colors []uint64) { s.AddTuples(colors, len(colors), 1) }

// AddTuples counts the colour of each k-tuple of n vertices, in lexicographic order.
func (s *Sheet) AddTuples(colors []uint64, n, k int) {
	if s.trace == nil {
		s.addEach(colors)
		return
	}
	at := make([]int32, k)
	for i, c := range colors {
		for j, rest := k-1, i; j >= 0; j, rest = j-1, rest/n {
			at[j] = int32(rest % n)
		}
		s.Add(c, 1, at...)
		if s.Err() != nil {
			return
		}
	}
}

// addEach counts each key once. It cannot be traced.
func (s *Sheet) addEach(keys []uint64) {
	for len(keys) > 0 {
		n := min(len(keys), 1<<12)
		ids := s.number(keys[:n])
		sums := s.counts
		for _, id := range ids {
			sums[id]++
		}
		s.padWeights()
		keys = keys[n:]
		if len(keys) > 0 && s.Err() != nil {
			return
		}
	}
}

// AddWeighted counts features that each stand for weights[i], or for one if
// there are no weights. It cannot be traced.
func (s *Sheet) AddWeighted(keys []uint64, counts []float64, weights []uint16) {
	before := len(s.counts)
	ids := s.number(keys)
	sums, counts := s.counts, counts[:len(ids)]
	if len(weights) == 0 {
		for i, id := range ids {
			sums[id] += counts[i]
		}
		s.padWeights()
		return
	}
	if len(s.weights) < before {
		s.growWeights()
	}
	s.weights = slices.Grow(s.weights, cap(sums)-len(s.weights))[:len(sums)]
	all, weights := s.weights, weights[:len(ids)]
	for i, id := range ids {
		sums[id] += counts[i]
		all[id] = weights[i]
	}
}

// padWeights gives new features the weight 1, if there are weights.
func (s *Sheet) padWeights() {
	if len(s.weights) > 0 {
		s.growWeights()
	}
}

// number returns the places of keys in counts, or none after an error.
func (s *Sheet) number(keys []uint64) []int32 {
	if size := s.table.Len() + len(keys); size > max(1<<20, 2*s.checked) && s.err == nil {
		s.checked = size
		s.err = run.Reserve(s.ctx, 96*float64(size), "counting its features", "choose smaller parameters, or SampledWL")
	}
	if s.err != nil {
		return nil
	}
	s.table.Number(keys, run.Resize(&s.ids, len(keys)))
	old, now := len(s.counts), s.table.Len()
	if now > cap(s.counts) {
		s.counts = append(run.Make[float64](cap(s.table.Keys))[:0], s.counts...)
	}
	s.counts = s.counts[:now]
	clear(s.counts[old:])
	return s.ids
}

func (s *Sheet) growWeights() []uint16 {
	old := len(s.weights)
	s.weights = slices.Grow(s.weights, cap(s.counts)-old)[:len(s.counts)]
	fresh := s.weights[old:]
	for i := range fresh {
		fresh[i] = 1
	}
	return s.weights
}
