package kernel

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/gram"
	"lemango/gonative/internal/tally"
)

// New returns the normalised kernel of a map, on the graphs' own labels. It
// takes a copy, so later changes to m do not reach it.
func New(m feature.Map) *Kernel {
	if m == nil {
		return &Kernel{}
	}
	m = deepCopy(m)
	k := &Kernel{name: feature.Maps.Name(m), operator: &mapOperator{m}, normalize: true}
	if framework, ok := m.(feature.Framework); ok {
		base := *framework.Inner()
		*framework.Inner() = nil
		k.form, k.parts = overBase, []*Kernel{New(base)}
	}
	return k
}

// mapOperator is a map. That of a framework lacks its base, which is the kernel's part.
type mapOperator struct{ feature.Map }

func (o *mapOperator) parameters() any { return o.Map }

// complete returns the map with any base put in, and the labels that it sees.
func (o *mapOperator) complete(k *Kernel, parts []node) (feature.Map, graph.Labeling, error) {
	if len(parts) == 0 {
		return o.Map, k.labeling, nil
	}
	base, err := parts[0].counts()
	if err != nil {
		return nil, k.labeling, asBase(err, k.name)
	}
	for below := k.parts; len(below) > 0; below = below[0].parts {
		if below[0].name == k.name {
			return nil, k.labeling, fmt.Errorf("%[1]s over %[1]s has no meaning; apply it once", k.name)
		}
	}
	*o.Map.(feature.Framework).Inner() = base.features
	return o.Map, base.labeling, nil
}

func (o *mapOperator) learn(ctx context.Context, k *Kernel, parts []node, graphs *graph.Collection) error {
	m, labeling, err := o.complete(k, parts)
	if err != nil {
		return err
	}
	return reader{m, labeling}.fit(ctx, graphs)
}

func (o *mapOperator) build(k *Kernel, parts []node) (node, error) {
	m, labeling, err := o.complete(k, parts)
	if err != nil {
		return nil, err
	}
	return newCounts(k, m, labeling), nil
}

// counts is the leaf of a map.
type counts struct {
	opaque
	reader    // of the map whose counts make the matrix
	join      gram.Join
	normalize bool

	features    feature.Map // nil if there are no finite ones
	featureJoin gram.Join

	shape  countsFamily
	rounds int // math.MaxInt if the map has none to share
}

// countsFamily is a map without its number of rounds.
type countsFamily struct {
	counted  feature.Map
	labeling graph.Labeling
}

func newCounts(k *Kernel, m feature.Map, labeling graph.Labeling) *counts {
	joining := feature.Joining{Counted: m, Join: gram.Product(), Finite: true}
	if joiner, ok := m.(feature.Joiner); ok {
		joining = joiner.Joining()
	}
	c := &counts{
		opaque: opaque(k.name), reader: reader{joining.Counted, labeling}, join: joining.Join, normalize: k.normalize,
		featureJoin: gram.Product(), shape: countsFamily{deepCopy(joining.Counted), labeling}, rounds: math.MaxInt,
	}
	if joining.Finite {
		c.features = m
	}
	if refiner, ok := innermost(c.shape.counted).(feature.Refiner); ok && refiner.Depth() != nil {
		c.rounds, *refiner.Depth() = *refiner.Depth(), 0
	}
	return c
}

func (c *counts) counted() feature.Map { return c.method.(feature.Map) }

func (c *counts) leaves() []leaf { return []leaf{c} }

func (c *counts) family() any { return c.shape }

func (c *counts) side(ctx context.Context, b *batch) (side, error) {
	return b.sideOf(ctx, c, c.normalize)
}

func (c *counts) counts() (*counts, error) {
	if c.features == nil {
		return c.opaque.counts()
	}
	return c, nil
}

func (c *counts) overlap() (node, error) {
	if c.features == nil {
		return c.opaque.overlap()
	}
	raw := *c
	raw.features, raw.join, raw.featureJoin, raw.normalize = c.counted(), gram.Minimum(), gram.Minimum(), false
	return &raw, nil
}

// segment is the counts of some consecutive rounds, under one join.
type segment struct {
	first, last int
	join        gram.Join
	store       *gram.Store
}

// prepare counts once, as deep as any of the family. For each join, the rounds are cut
// into segments where a leaf's end. A leaf is then the sum of its join's first segments.
func (c *counts) prepare(ctx context.Context, b *batch, family []leaf) error {
	members := make([]*counts, len(family))
	for i, l := range family {
		members[i] = l.(*counts)
	}
	slices.SortStableFunc(members, func(a, b *counts) int { return a.rounds - b.rounds })
	deepest := members[len(members)-1]
	j, err := deepest.job(ctx, b.graphs)
	if err != nil {
		return err
	}
	var segments []segment
	offset, scale, ones := len(b.operands), make([]float64, b.size), slices.Repeat([]float64{1}, b.size)
	for _, member := range members {
		t, done := term{scale: ones}, -1
		if member.join.Scaled() {
			t.scale = scale
		}
		for i, s := range segments {
			if reflect.DeepEqual(s.join, member.join) {
				t.operands, done = append(t.operands, offset+i), s.last
			}
		}
		if done < member.rounds {
			store := gram.NewStore(ctx, b.budget, b.size, member.join)
			segments = append(segments, segment{done + 1, member.rounds, member.join, store})
			t.operands = append(t.operands, b.add(&countsOperand{store: store}))
		}
		b.terms[member] = t
	}
	return countInto(ctx, j, deepest.counted(), segments, scale, b.undirected)
}

func countInto(ctx context.Context, j *job, m feature.Map, segments []segment, scale []float64, undirected bool) error {
	folding := tally.Linear
	for _, s := range segments {
		folding = min(folding, s.join.Folding())
	}
	err := j.each(ctx, "counting", func() func(int, *graph.Graph) error {
		writers := make([]*gram.Writer, len(segments))
		for i, s := range segments {
			writers[i] = s.store.Writer()
		}
		count := m.Counter()
		sheet := tally.Counting(folding, func(c *color.Counts) (err error) {
			for i, s := range segments {
				if s.first <= c.Round && c.Round <= s.last && err == nil {
					err = writers[i].Add(c)
				}
			}
			return err
		})
		if undirected {
			sheet.PromiseUndirected()
		}
		return func(i int, g *graph.Graph) error {
			for _, w := range writers {
				if err := w.Begin(i); err != nil {
					return err
				}
			}
			err := sheet.Count(ctx, count, g)
			scale[i] = sheet.Scale()
			return err
		}
	})
	for i := 0; err == nil && i < len(segments); i++ {
		err = segments[i].store.Finish()
	}
	return err
}

// countsOperand is a store of counts.
type countsOperand struct {
	store *gram.Store
	index *gram.Index // once it is kept
}

func (o *countsOperand) self(context.Context) ([]float64, error) { return o.store.Self, nil }

func (o *countsOperand) keep(ctx context.Context) (err error) {
	o.index, err = o.store.Index(ctx)
	return err
}

func (o *countsOperand) times(ctx context.Context, right operand) (gram.Bands, error) {
	if right != o {
		return right.(*countsOperand).index.Cross(ctx, o.store)
	}
	bands, err := o.store.Square(ctx)
	o.store.Close()
	return withDiagonal(bands, o.store.Self), err
}

func (o *countsOperand) close() { o.store.Close() }

func (c *counts) vectors(ctx context.Context, graphs *graph.Collection) (*vectors, error) {
	if c.features == nil {
		return c.opaque.vectors(ctx, graphs)
	}
	j, err := c.job(ctx, graphs)
	if err != nil {
		return nil, err
	}
	return &vectors{graphs, j.workers(ctx), func() vector { return newCountVector(c, j.Loader()) }}, nil
}

func (c *counts) explainer(ctx context.Context, support *graph.Collection) (explainer, error) {
	if c.features == nil {
		return c.opaque.explainer(ctx, support)
	}
	return newFeatureExplainer(ctx, c, c.featureJoin, support)
}
