package kernel

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// FeatureTotals sums up, over some graphs, what each counted feature under one labelling
// adds to some functions. These are the terms that explanations divide among vertices.
// All slices go by feature, and the features are in order of appearance.
type FeatureTotals struct {
	NodeLabels graph.NodeLabeling `json:"node_labels"`
	EdgeLabels bool               `json:"edge_labels"`

	Colors []uint64         `json:"colors"`
	Terms  graph.Attributes `json:"terms"`  // with a column per function
	Graphs []int32          `json:"graphs"` // how many have the feature

	// The first occurrence, as in [Occurrence]. Feature f has the Roots from RootEnd[f-1] up to RootEnd[f].
	First   []int32 `json:"first"`
	Round   []int32 `json:"round"`
	RootEnd []int64 `json:"root_end"`
	Roots   []int32 `json:"roots"`
}

// Totals is [Explainer.Shares] by feature instead of by vertex, summed over the graphs.
// It leaves out what is due to no counted feature.
func (e *Explainer) Totals(ctx context.Context, graphs *graph.Collection, coefficients graph.Attributes) ([]FeatureTotals, error) {
	c, err := e.padded(graphs, coefficients)
	if err != nil {
		return nil, err
	}
	newSplitter, workers, err := e.root.open(ctx, graphs)
	if err != nil {
		return nil, err
	}
	return sumTerms(run.WithWorkers(ctx, workers), graphs.Len(), func() func(int, receiver) error {
		s := newSplitter()
		return func(i int, to receiver) error {
			if _, err := s.row(ctx, i); err != nil {
				return err
			}
			return s.split(ctx, c, to)
		}
	})
}

// Totals is [Fitted.Shares] by feature instead of by vertex, summed over the graphs.
func (f *Fitted) Totals(ctx context.Context, graphs *graph.Collection, columns Columns, weights graph.Attributes) ([]FeatureTotals, error) {
	vs, err := f.vectors(ctx, graphs, columns)
	if err != nil {
		return nil, err
	}
	linear := linearFunctions{columns, weights}
	if err := linear.check(); err != nil {
		return nil, err
	}
	return sumTerms(run.WithWorkers(ctx, vs.workers), graphs.Len(), func() func(int, receiver) error {
		v, scratch := vs.newVector(), []float64(nil)
		return func(i int, to receiver) error {
			if err := v.set(ctx, i); err != nil {
				return err
			}
			return to.features(ctx, v, linear.terms(v, &scratch))
		}
	})
}

// sumTerms splits a few graphs at a time, and adds them up in their order, whatever the threads.
func sumTerms(ctx context.Context, n int, newSplit func() func(i int, to receiver) error) ([]FeatureTotals, error) {
	stage, size := run.Begin(ctx, "explaining", float64(n)), 32*run.Workers(ctx)
	all := totalsBuilder{room: run.NewLedger(ctx, 2, "listing the features", "take fewer graphs")}
	for first := 0; first < n; first += size {
		found := make([]graphTerms, min(size, n-first))
		err := run.Each(ctx, len(found), func() func(int) error {
			split := newSplit()
			return func(i int) error {
				if err := split(first+i, &found[i]); err != nil {
					return &graph.Error{Graph: first + i, Err: err}
				}
				return nil
			}
		})
		for i := 0; err == nil && i < len(found); i++ {
			err = all.add(first+i, found[i])
		}
		if err != nil {
			return nil, err
		}
		stage.Add(float64(len(found)))
	}
	totals := make([]FeatureTotals, len(all.tables))
	for i, table := range all.tables {
		totals[i] = table.FeatureTotals
		totals[i].Colors = table.numbers.Keys
	}
	return totals, nil
}

// graphTerms is the receiver that keeps one graph's terms by feature.
type graphTerms []runTerms

type runTerms struct {
	labeling graph.Labeling
	keys     []uint64
	terms    graph.Attributes
	origins  []*origin // the first of each
}

func (*graphTerms) rest([]float64) {}

func (g *graphTerms) features(ctx context.Context, v vector, terms graph.Attributes) error {
	runs, origins := v.counted(), make([]*origin, len(v.entries().keys))
	if len(runs) == 0 {
		return nil
	}
	for _, r := range runs {
		own := graph.Attributes{Dim: terms.Dim, Data: slices.Clone(terms.Data[r.first*terms.Dim:][:len(r.keys)*terms.Dim])}
		*g = append(*g, runTerms{r.labeling, slices.Clone(r.keys), own, origins[r.first:][:len(r.keys)]})
	}
	return v.trace(ctx, func(o origin) {
		if origins[o.entries[0]] != nil {
			return
		}
		kept := &origin{at: slices.Clone(o.at), round: o.round}
		for _, e := range o.entries {
			origins[e] = kept
		}
	})
}

// totalsBuilder has a table for each labelling, as equal colours mean the same only under the same labels.
type totalsBuilder struct {
	room   run.Ledger
	tables []*totalsTable
}

type totalsTable struct {
	FeatureTotals
	numbers color.Table
	last    []int // by feature: the last graph that had it
}

func (b *totalsBuilder) table(l graph.Labeling, functions int) *totalsTable {
	for _, t := range b.tables {
		if t.NodeLabels == l.Nodes && t.EdgeLabels != l.IgnoreEdges {
			return t
		}
	}
	empty := FeatureTotals{NodeLabels: l.Nodes, EdgeLabels: !l.IgnoreEdges, Terms: graph.Attributes{Dim: functions}}
	b.tables = append(b.tables, &totalsTable{FeatureTotals: empty})
	return b.tables[len(b.tables)-1]
}

func (b *totalsBuilder) add(i int, runs graphTerms) error {
	bytes := 0
	for _, r := range runs {
		t := b.table(r.labeling, r.terms.Dim)
		for e, key := range r.keys {
			f := t.numbers.ID(key)
			if f == len(t.last) {
				t.begin(i, r.origins[e])
				bytes += 56 + 8*r.terms.Dim
			}
			floats.Add(t.Terms.Row(f), r.terms.Row(e))
			if t.last[f] != i {
				t.last[f] = i
				t.Graphs[f]++
			}
		}
	}
	return b.room.Add(bytes)
}

// begin lists a feature that first occurs in graph i, at o if that is known.
func (t *totalsTable) begin(i int, o *origin) {
	if o == nil {
		o = &origin{}
	}
	t.last, t.Graphs, t.Terms.Data = append(t.last, -1), append(t.Graphs, 0), append(t.Terms.Data, make([]float64, t.Terms.Dim)...)
	t.First, t.Round, t.Roots = append(t.First, int32(i)), append(t.Round, int32(o.round)), append(t.Roots, o.at...)
	t.RootEnd = append(t.RootEnd, int64(len(t.Roots)))
}
