package kernel

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/graph"
	"lemango/gonative/internal/gram"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
)

// vector holds one graph's features after another's, for one goroutine.
type vector interface {
	// set computes the features of graph i.
	set(ctx context.Context, i int) error
	entries() *entries
	// trace visits the origins of those features.
	trace(ctx context.Context, visit func(origin)) error
	// counted lists the runs of entries that count something, as those of an embedding do not.
	counted() []countedRun
}

// countedRun is the entries from first on, under the keys that their own map gave them.
type countedRun struct {
	first    int
	keys     []uint64
	labeling graph.Labeling
}

// entries are features under distinct, mixed keys.
type entries struct {
	keys   []uint64
	values []float64
}

// origin says that a fraction of each of some entries is due to some vertices.
type origin struct {
	entries  []int // the same whenever the first is
	fraction float64
	at       []int32 // none stands for all
	round    int
}

func (e *entries) reset() { e.keys, e.values = e.keys[:0], e.values[:0] }

// finish scales the entries to length 1 if asked.
func (e *entries) finish(normalize bool) error {
	var squares float64
	for _, x := range e.values {
		squares += x * x
	}
	if !(squares <= math.MaxFloat64) {
		return gram.ErrOverflow
	}
	if normalize && squares > 0 {
		floats.Scale(1/math.Sqrt(squares), e.values)
	}
	return nil
}

// vectors is a collection whose features can be computed.
type vectors struct {
	graphs    *graph.Collection
	workers   int // as many as fit
	newVector func() vector
}

// each visits the vectors as one stage of the progress report.
func (vs *vectors) each(ctx context.Context, name string, newVisitor func() func(i int, v vector) error) error {
	stage := run.Begin(ctx, name, float64(vs.graphs.Len()))
	return graph.EachNumber(run.WithWorkers(ctx, vs.workers), vs.graphs.Len(), func() func(int) error {
		v, visit := vs.newVector(), newVisitor()
		return func(i int) error {
			defer stage.Add(1)
			if err := v.set(ctx, i); err != nil {
				return err
			}
			return visit(i, v)
		}
	})
}

// eachVertex divides an origin among its vertices, of n in the graph.
func (o *origin) eachVertex(n int, visit func(vertex int, fraction float64)) {
	for _, vertex := range o.at {
		visit(int(vertex), o.fraction/float64(len(o.at)))
	}
	for vertex := 0; len(o.at) == 0 && vertex < n; vertex++ {
		visit(vertex, o.fraction/float64(n))
	}
}

// spread adds each entry's row of terms to the rows of the vertices that it is due to.
func spread(ctx context.Context, v vector, terms, shares graph.Attributes) error {
	summed := make([]bool, len(v.entries().keys))
	return v.trace(tally.WithPooling(ctx), func(o origin) {
		term := terms.Row(o.entries[0])
		if !summed[o.entries[0]] {
			summed[o.entries[0]] = true
			for _, other := range o.entries[1:] {
				floats.Add(term, terms.Row(other))
			}
		}
		o.eachVertex(len(shares.Data)/shares.Dim, func(vertex int, fraction float64) {
			floats.AddScaled(shares.Row(vertex), fraction, term)
		})
	})
}

// traceCopies traces a vector of which another holds so many copies, from its entry first on.
func traceCopies(ctx context.Context, v vector, first, copies int, visit func(origin)) error {
	size := len(v.entries().keys)
	shifted := make([][]int, size) // by their first entry
	return v.trace(ctx, func(o origin) {
		group := &shifted[o.entries[0]]
		if *group == nil {
			for c := range copies {
				for _, e := range o.entries {
					*group = append(*group, first+c*size+e)
				}
			}
		}
		o.entries = *group
		visit(o)
	})
}
