package kernel

import (
	"context"
	"errors"
	"slices"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/gram"
	"lemango/gonative/run"
)

func init() {
	operators["CoreFramework"] = func() *Kernel { return CoreFramework(New(feature.NewWeisfeilerLeman())) }
}

// CoreFramework is the framework of Nikolentzos, Meladianos, Limnios and Vazirgiannis
// (2018): the sum of base, not normalised, over the k-cores of two graphs, for all
// k ≥ 0 for which both have one. The k-core is the largest subgraph in which every
// vertex has k neighbours or more, whichever way their arcs run.
//
// The base may be any kernel, and learns from the whole graphs. If it has features,
// so has the framework. The time is that of base on each k-core.
func CoreFramework(base *Kernel) *Kernel {
	return &Kernel{name: "CoreFramework", operator: &coreOperator{}, form: overBase, parts: []*Kernel{base}, normalize: true}
}

type coreOperator struct{ fixed }

func (o *coreOperator) parameters() any { return o }

func (*coreOperator) Check() error { return nil }

func (*coreOperator) build(k *Kernel, parts []node) (node, error) {
	if slices.ContainsFunc(parts[0].leaves(), func(l leaf) bool { _, nested := l.(*coreSum); return nested }) {
		return nil, errors.New("CoreFramework over CoreFramework has no meaning; apply it once")
	}
	raw, err := k.parts[0].Normalized(false).assemble(graph.Needs{}, func(*Kernel, []node) error { return nil })
	if err != nil {
		return nil, err
	}
	return &coreSum{opaque(k.name), raw.root, coreFamily{raw.description, gram.Product()}, k.normalize}, nil
}

// coreSum is the leaf of a [CoreFramework]. Its base's leaves are not those of
// the plan: they read the cores, in batches of their own.
type coreSum struct {
	opaque
	base node
	coreFamily
	normalize bool
}

type coreFamily struct {
	description *Kernel
	join        gram.Join // of the base's features
}

func (c *coreSum) leaves() []leaf { return []leaf{c} }

func (c *coreSum) family() any { return c.coreFamily }

func (c *coreSum) admit(ctx context.Context, graphs *graph.Collection) error {
	return (&plan{}).add(c.base).check(ctx, graphs)
}

func (c *coreSum) side(ctx context.Context, b *batch) (side, error) {
	return b.sideOf(ctx, c, c.normalize)
}

func (c *coreSum) overlap() (node, error) {
	overlap, err := c.base.overlap()
	return &coreSum{c.opaque, overlap, coreFamily{c.description, gram.Minimum()}, false}, err
}

// coreLevel is the k-cores of a collection for k from first to last, over which none of them changes.
type coreLevel struct {
	first, last int
	members     []int // the graphs that have such a core
}

// named puts the graph's number in an error about a core.
func (l *coreLevel) named(err error) error {
	if about, ok := errors.AsType[*graph.Error](err); ok {
		about.Graph = l.members[about.Graph]
	}
	return err
}

// eachLevel visits the levels in order, with the members' cores and the numbers that their vertices had.
func eachLevel(ctx context.Context, graphs *graph.Collection, visit func(l coreLevel, cores *graph.Collection, origins []int32) error) error {
	src, err := graph.NewSource(ctx, graphs, graph.Labeling{})
	if err != nil {
		return err
	}
	start := graphs.NodeStart
	numbers, degrees := make([]float64, start[graphs.Len()]), make([]int32, start[graphs.Len()])
	err = src.Each(ctx, func() func(int, *graph.Graph) error {
		return func(i int, g *graph.Graph) error {
			algorithm.CoreNumbers(g, numbers[start[i]:start[i+1]])
			for v := range g.N {
				degrees[start[i]+int64(v)] = int32(g.Degree(v))
			}
			return nil
		}
	})
	if err != nil {
		return err
	}
	held, first := run.NewLedger(ctx, 1, "holding the cores", "take fewer graphs at a time"), 0
	for _, k := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		l := coreLevel{first: first, last: int(k)}
		for i := range graphs.Len() {
			if slices.ContainsFunc(numbers[start[i]:start[i+1]], func(own float64) bool { return own >= k }) {
				l.members = append(l.members, i)
			}
		}
		cores, origins := graphs.Induced(l.members, func(v int64) bool { return numbers[v] >= k }, degrees)
		if err := held.Add(len(origins)*(12+8*cores.NodeAttributes.Dim) + len(cores.From)*(20+8*cores.EdgeAttributes.Dim)); err != nil {
			return err
		}
		if err := visit(l, cores, origins); err != nil {
			return l.named(err)
		}
		first = l.last + 1
	}
	return nil
}

func (c *coreSum) prepare(ctx context.Context, b *batch, family []leaf) error {
	o, p := &coreOperand{selves: make([]float64, b.size)}, (&plan{}).add(c.base)
	b.share(family, o)
	return eachLevel(ctx, b.graphs, func(l coreLevel, cores *graph.Collection, _ []int32) error {
		own, err := p.prepare(ctx, cores)
		if err != nil {
			return err
		}
		o.levels = append(o.levels, preparedLevel{l, own})
		diagonal, err := own.sides[0].diagonal(ctx)
		for i, self := range diagonal {
			o.selves[l.members[i]] += float64(l.last-l.first+1) * self
		}
		return err
	})
}

// coreOperand holds a batch per level.
type coreOperand struct {
	levels []preparedLevel
	selves []float64
}

type preparedLevel struct {
	coreLevel
	*batch
}

func (o *coreOperand) self(context.Context) ([]float64, error) { return o.selves, nil }

func (o *coreOperand) keep(ctx context.Context) error {
	for _, l := range o.levels {
		if err := l.keep(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (o *coreOperand) close() {
	for _, l := range o.levels {
		l.close()
	}
}

// times computes the whole matrix, as each level has rows and columns of its own.
func (o *coreOperand) times(ctx context.Context, right operand) (gram.Bands, error) {
	other := right.(*coreOperand)
	width := len(other.selves)
	if err := ReserveMatrix(ctx, len(o.selves), width); err != nil {
		return nil, err
	}
	matrix := run.Make[float64](len(o.selves) * width)
	for _, a := range o.levels {
		for _, b := range other.levels {
			if err := a.addProduct(ctx, b, matrix, width); err != nil {
				return nil, a.named(err)
			}
		}
	}
	if o == other {
		return withDiagonal(bandsOf(matrix, width), o.selves), nil
	}
	return bandsOf(matrix, width), nil
}

// addProduct adds the base's matrix of two levels, once for each k that they share.
func (a preparedLevel) addProduct(ctx context.Context, b preparedLevel, matrix []float64, width int) error {
	shared := float64(min(a.last, b.last) - max(a.first, b.first) + 1)
	if shared <= 0 {
		return nil
	}
	return a.multiply(ctx, b.batch, func() bandVisitor {
		scratch := make([]float64, b.size)
		return func(top, bottom int, rows []rowFunc) error {
			for i := top; i < bottom; i++ {
				row, sums := scratch, matrix[a.members[i]*width:]
				if a.batch == b.batch {
					row = scratch[:i+1]
				}
				if err := rows[0](i, row); err != nil {
					return err
				}
				for j, x := range row {
					sums[b.members[j]] += shared * x
				}
			}
			return nil
		}
	})
}
