package kernel

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/gram"
	"lemango/gonative/run"
)

// Explainer splits functions f(G) = Σ_j c_j·k(G, H_j) among the vertices of G.
//
// The shares add up to f(G) less its base value, which is f of a graph without
// features. A feature's term is split as in [Fitted.VertexFeatures]. A kernel that
// is made of others passes its change on to them, by the slopes of its rule,
// and gives what is left, as well as what descriptors cause, to all vertices alike.
type Explainer struct {
	plan    *plan
	root    explainer
	support int
}

// explainer is a node's share of an [Explainer]. Its rows have an entry for each
// support graph H_j, and a last one for the kernel of the graph with itself.
type explainer interface {
	// empty returns the row of a graph without features.
	empty() []float64
	// open returns a source of splitters for the graphs, and how many fit side by side.
	open(ctx context.Context, graphs *graph.Collection) (func() splitter, int, error)
}

// splitter explains one graph after another, for one goroutine.
type splitter interface {
	// row moves to graph i and returns its row.
	row(ctx context.Context, i int) ([]float64, error)
	// split passes on the parts of Σ_j c_j·(row_j − empty_j), for each column of c.
	split(ctx context.Context, c graph.Attributes, to receiver) error
}

// receiver takes the parts of one graph's values.
type receiver interface {
	// features takes a row of terms for each entry of v, and may overwrite them.
	features(ctx context.Context, v vector, terms graph.Attributes) error
	// rest takes a row that is due to no feature.
	rest(terms []float64)
}

// vertexShares is the receiver that divides everything among the vertices, which have a row each.
type vertexShares struct{ graph.Attributes }

func (s vertexShares) features(ctx context.Context, v vector, terms graph.Attributes) error {
	return spread(ctx, v, terms, s.Attributes)
}

func (s vertexShares) rest(terms []float64) {
	n := len(s.Data) / s.Dim
	for vertex := range n {
		floats.AddScaled(s.Row(vertex), 1/float64(n), terms)
	}
}

// Explainer prepares to explain functions over these support graphs. It may be used concurrently.
func (f *Fitted) Explainer(ctx context.Context, support *graph.Collection) (*Explainer, error) {
	p, err := newPlan(f)
	if err != nil {
		return nil, err
	}
	if err := p.checkNeeds(support); err != nil {
		return nil, err
	}
	root, err := f.root.explainer(ctx, support)
	if err != nil {
		return nil, err
	}
	return &Explainer{p, root, support.Len()}, nil
}

// padded checks a request, and returns its coefficients with zeros for a graph's kernel with itself.
func (e *Explainer) padded(graphs *graph.Collection, coefficients graph.Attributes) (graph.Attributes, error) {
	outputs := coefficients.Dim
	if outputs < 1 || len(coefficients.Data) != e.support*outputs {
		return coefficients, fmt.Errorf("there are %d coefficients, not %d rows of %d", len(coefficients.Data), e.support, outputs)
	}
	return graph.Attributes{Dim: outputs, Data: slices.Concat(coefficients.Data, make([]float64, outputs))}, e.plan.checkNeeds(graphs)
}

// Shares takes a row of coefficients for each support graph, with a column per
// function. It returns such a row for each vertex, graph after graph, and the base values.
func (e *Explainer) Shares(ctx context.Context, graphs *graph.Collection, coefficients graph.Attributes) (shares graph.Attributes, base []float64, err error) {
	c, err := e.padded(graphs, coefficients)
	if err != nil {
		return shares, nil, err
	}
	newSplitter, workers, err := e.root.open(ctx, graphs)
	if err != nil {
		return shares, nil, err
	}
	if shares, err = newShares(ctx, graphs, c.Dim); err != nil {
		return shares, nil, err
	}
	base = make([]float64, c.Dim)
	for j, k := range e.root.empty() {
		floats.AddScaled(base, k, c.Row(j))
	}
	stage := run.Begin(ctx, "explaining", float64(graphs.Len()))
	return shares, base, graph.EachNumber(run.WithWorkers(ctx, workers), graphs.Len(), func() func(int) error {
		s := newSplitter()
		return func(i int) error {
			defer stage.Add(1)
			if _, err := s.row(ctx, i); err != nil {
				return err
			}
			return s.split(ctx, c, vertexShares{sharesOf(shares, graphs, i)})
		}
	})
}

// featureExplainer is the explainer of a leaf: the support graphs' features as inverted lists.
type featureExplainer struct {
	leaf    node
	join    gram.Join
	support int

	table  color.Table
	start  []int // by number in the table
	graphs []int32
	values []float64
}

func newFeatureExplainer(ctx context.Context, leaf node, join gram.Join, support *graph.Collection) (explainer, error) {
	vs, err := leaf.vectors(ctx, support)
	if err != nil {
		return nil, err
	}
	rows := make([]entries, support.Len())
	room := run.NewLedger(ctx, 3, "listing the support graphs' features", "explain a model with a smaller kernel")
	err = vs.each(ctx, "counting", func() func(int, vector) error {
		return func(i int, v vector) error {
			rows[i] = entries{slices.Clone(v.entries().keys), slices.Clone(v.entries().values)}
			return room.Add(16 * len(rows[i].keys))
		}
	})
	if err != nil {
		return nil, err
	}
	e, ids := &featureExplainer{leaf: leaf, join: join, support: len(rows)}, make([][]int32, len(rows))
	for i := 0; i < len(rows) && ctx.Err() == nil; i++ {
		ids[i] = make([]int32, len(rows[i].keys))
		e.table.Number(rows[i].keys, ids[i])
	}
	e.start = make([]int, e.table.Len()+1)
	for _, own := range ids {
		for _, id := range own {
			e.start[id+1]++
		}
	}
	for id := range e.table.Len() {
		e.start[id+1] += e.start[id]
	}
	next, total := slices.Clone(e.start), e.start[e.table.Len()]
	e.graphs, e.values = make([]int32, total), make([]float64, total)
	for i, own := range ids {
		for entry, id := range own {
			e.graphs[next[id]], e.values[next[id]] = int32(i), rows[i].values[entry]
			next[id]++
		}
	}
	return e, ctx.Err()
}

func (e *featureExplainer) empty() []float64 { return make([]float64, e.support+1) }

func (e *featureExplainer) open(ctx context.Context, graphs *graph.Collection) (func() splitter, int, error) {
	vs, err := e.leaf.vectors(ctx, graphs)
	if err != nil {
		return nil, 0, err
	}
	return func() splitter { return &featureSplitter{featureExplainer: e, vector: vs.newVector()} }, vs.workers, nil
}

type featureSplitter struct {
	*featureExplainer
	vector      vector
	ids         []int32 // by entry, its number in the table or -1
	sums, terms []float64
	used        nonzeros
}

// nonzeros lists the places of each row that are not zero. Of the pairs of many classes, a support graph is in few.
type nonzeros struct{ start, places []int }

func (n *nonzeros) set(rows graph.Attributes) {
	n.start, n.places = append(n.start[:0], 0), n.places[:0]
	for row := range slices.Chunk(rows.Data, rows.Dim) {
		for place, x := range row {
			if x != 0 {
				n.places = append(n.places, place)
			}
		}
		n.start = append(n.start, len(n.places))
	}
}

// eachTerm visits what each entry adds to each place of the row.
func (s *featureSplitter) eachTerm(visit func(entry, j int, term float64)) {
	all := s.vector.entries()
	for entry, x := range all.values {
		visit(entry, s.support, s.join.Of(x, x))
		if id := s.ids[entry]; id >= 0 {
			for p := s.start[id]; p < s.start[id+1]; p++ {
				visit(entry, int(s.graphs[p]), s.join.Of(x, s.values[p]))
			}
		}
	}
}

func (s *featureSplitter) row(ctx context.Context, i int) ([]float64, error) {
	if err := s.vector.set(ctx, i); err != nil {
		return nil, err
	}
	keys := s.vector.entries().keys
	for entry := range run.Resize(&s.ids, len(keys)) {
		s.ids[entry] = int32(s.table.Find(keys[entry]))
	}
	sums := run.Zeros(&s.sums, s.support+1)
	s.eachTerm(func(_, j int, term float64) { sums[j] += term })
	return sums, nil
}

func (s *featureSplitter) split(ctx context.Context, c graph.Attributes, to receiver) error {
	size := len(s.vector.entries().keys) * c.Dim
	if err := run.Reserve(ctx, 8*float64(size), "a term per feature", "explain a model with fewer classes"); err != nil {
		return err
	}
	terms := graph.Attributes{Dim: c.Dim, Data: run.Zeros(&s.terms, size)}
	s.used.set(c)
	s.eachTerm(func(entry, j int, term float64) {
		own, coefficients := terms.Row(entry), c.Row(j)
		for _, output := range s.used.places[s.used.start[j]:s.used.start[j+1]] {
			own[output] += coefficients[output] * term
		}
	})
	return to.features(ctx, s.vector, terms)
}
