package gnn

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
	"lemango/gonative/subgraph"
)

const setsAdvice = "set max_sets to sample the sets, or drop the highest order"

// setBuilder lists the k-sets of one graph at a time. A set's key is the sum of
// its vertices' tokens, so swapping a vertex is a subtraction and an addition,
// whether the sets are all, the connected ones or a sample.
type setBuilder struct {
	*Config
	k       int
	g       *graph.Graph
	tokens  []uint64
	table   color.Table
	members []int32
	typer   *subgraph.Typer
	index   []int32
}

func (c *Config) connected(k int) bool { return c.Sets == "connected" || c.Sets == "auto" && k > 2 }

// atLeast returns a lower bound on the number of k-sets that g gets.
func (c *Config) atLeast(g *graph.Graph, k int) float64 {
	sets := subgraph.Binomial(g.N, k)
	if c.connected(k) {
		sets = subgraph.AtLeastConnected(g, k)
	}
	if c.MaxSets > 0 {
		return min(sets, float64(c.MaxSets))
	}
	return sets
}

func (b *setBuilder) len() int { return b.table.Len() }

func (b *setBuilder) set(i int) []int32 { return b.members[i*b.k:][:b.k] }

func (b *setBuilder) add(set []int32) {
	var key uint64
	for _, v := range set {
		key += b.tokens[v]
	}
	if before := b.len(); b.table.ID(key) == before {
		b.members = append(b.members, set...)
	}
}

// list finds the sets of g.
func (b *setBuilder) list(ctx context.Context, g *graph.Graph) error {
	b.g, b.members = g, b.members[:0]
	b.table.Reset()
	for v := len(b.tokens); v < g.N; v++ {
		b.tokens = append(b.tokens, color.Mix(uint64(v)))
	}
	sets := subgraph.All(g.N, b.k)
	if b.connected(b.k) {
		sets = subgraph.Connected(g, b.k)
	}
	for set := range sets {
		b.add(set)
		if b.MaxSets > 0 && b.len() > 8*b.MaxSets {
			b.draw(ctx)
			return ctx.Err()
		}
		if b.len()%(1<<16) == 0 {
			if err := b.reserve(ctx, b.len()*b.k); err != nil {
				return err
			}
		}
	}
	if b.MaxSets > 0 && b.len() > b.MaxSets {
		b.thin()
	}
	return nil
}

// reserve checks that a list of so many numbers can go on growing.
func (b *setBuilder) reserve(ctx context.Context, numbers int) error {
	if numbers > math.MaxInt32/2 {
		return fmt.Errorf("%w: its sets of %d vertices are too many to number; %s", run.ErrTooLarge, b.k, setsAdvice)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return run.Reserve(ctx, 32*float64(numbers), fmt.Sprintf("listing its sets of %d vertices", b.k), setsAdvice)
}

// thin keeps a uniform sample of MaxSets of the sets listed.
func (b *setBuilder) thin() {
	seed, all := color.Join(b.Seed, b.g.Fingerprint()), slices.Clone(b.members)
	ranks := make([]uint64, b.len())
	for i, key := range b.table.Keys {
		ranks[i] = color.Join(seed, key)
	}
	last := slices.Sorted(slices.Values(ranks))[b.MaxSets-1]
	b.members = b.members[:0]
	b.table.Reset()
	for i, rank := range ranks {
		if rank <= last {
			b.add(all[i*b.k:][:b.k])
		}
	}
}

// draw samples where the sets are too many to list: uniformly from all sets, or
// connected ones by growing them along random edges from a random vertex.
func (b *setBuilder) draw(ctx context.Context) {
	g, set := b.g, make([]int32, 0, b.k)
	random := rand.New(rand.NewPCG(b.Seed, g.Fingerprint()))
	heads := slices.Clone(g.Head) // sorted, so that the order of the given edges plays no part
	for v := range g.N {
		slices.Sort(heads[g.Start[v]:g.Start[v+1]])
	}
	b.members = b.members[:0]
	b.table.Reset()
	for try := 0; b.len() < b.MaxSets && try < 64*b.MaxSets && ctx.Err() == nil; try++ {
		set = append(set[:0], random.Int32N(int32(g.N)))
		for step := 0; len(set) < b.k && step < 16*b.k; step++ {
			w := random.Int32N(int32(g.N))
			if v := set[random.IntN(len(set))]; b.connected(b.k) {
				if g.Degree(int(v)) == 0 {
					break
				}
				w = heads[int(g.Start[v])+random.IntN(g.Degree(int(v)))]
			}
			if !slices.Contains(set, w) {
				set = append(set, w)
			}
		}
		if len(set) == b.k {
			b.add(set)
		}
	}
}

// types returns the labelled isomorphism type of each set.
func (b *setBuilder) types(ctx context.Context) []uint64 {
	if b.typer == nil {
		b.typer = subgraph.NewTyper()
	}
	types := make([]uint64, b.len())
	for i := 0; i < len(types) && (i%1024 > 0 || ctx.Err() == nil); i++ {
		types[i] = b.typer.Type(ctx, b.g, b.set(i))
	}
	return types
}

// lists builds one list per set. For each member v, add is given the key of the set without v.
func (b *setBuilder) lists(ctx context.Context, add func(rest uint64, v int32)) (simd.Lists, error) {
	start, checked := make([]int32, b.len()+1), 0
	b.index = b.index[:0]
	for i, key := range b.table.Keys {
		for _, v := range b.set(i) {
			add(key-b.tokens[v], v)
		}
		start[i+1] = int32(len(b.index))
		if len(b.index)+i > checked+1<<20 {
			checked = len(b.index) + i
			if err := b.reserve(ctx, len(b.index)); err != nil {
				return simd.Lists{}, err
			}
		}
	}
	return simd.Lists{Start: start, Index: slices.Clone(b.index)}, nil
}

// vertices lists each set's vertices.
func (b *setBuilder) vertices(ctx context.Context) (simd.Lists, error) {
	return b.lists(ctx, func(_ uint64, v int32) { b.index = append(b.index, v) })
}

// local lists each set's local neighbours.
func (b *setBuilder) local(ctx context.Context) (simd.Lists, error) {
	return b.lists(ctx, func(rest uint64, v int32) {
		for _, w := range b.g.Neighbors(int(v)) {
			if other := b.table.Find(rest + b.tokens[w]); other >= 0 {
				b.index = append(b.index, int32(other))
			}
		}
	})
}

// subsets lists those of each set's subsets of one vertex less that lower has.
func (b *setBuilder) subsets(ctx context.Context, lower *setBuilder) (simd.Lists, error) {
	return b.lists(ctx, func(rest uint64, _ int32) {
		if other := lower.table.Find(rest); other >= 0 {
			b.index = append(b.index, int32(other))
		}
	})
}

// faces numbers all subsets of one vertex less, and lists each set's.
func (b *setBuilder) faces(ctx context.Context) (faces simd.Lists, count int, err error) {
	var table color.Table
	faces, err = b.lists(ctx, func(rest uint64, _ int32) { b.index = append(b.index, int32(table.ID(rest))) })
	return faces, table.Len(), err
}

// SetGraph holds the k-sets of one graph, for use in other frameworks.
type SetGraph struct {
	Members []int32  // k vertices per set
	Types   []uint64 // per set, its labelled isomorphism type
	// Set i has the local neighbours Neighbors[Start[i]:Start[i+1]].
	Start, Neighbors []int32
}

// Sets returns each graph's sets of k vertices, as a network of that
// configuration would see them.
func Sets(ctx context.Context, graphs *graph.Collection, config Config, k int) ([]SetGraph, error) {
	config.Orders = []int{k}
	src, err := config.admit(ctx, graphs, true)
	if err != nil {
		return nil, err
	}
	all := make([]SetGraph, src.Len())
	return all, src.Each(ctx, func() func(int, *graph.Graph) error {
		b := setBuilder{Config: &config, k: k}
		return func(i int, g *graph.Graph) error {
			if err := b.list(ctx, g); err != nil {
				return err
			}
			local, err := b.local(ctx)
			all[i] = SetGraph{slices.Clone(b.members), b.types(ctx), local.Start, local.Index}
			if k == 1 { // a network knows a vertex by its label alone
				all[i].Types = slices.Clone(g.Labels[:g.N])
			}
			return err
		}
	})
}

// admit refuses, before any set is listed, graphs whose sets cannot fit: one
// at a time, or with keep all together.
func (c *Config) admit(ctx context.Context, graphs *graph.Collection, keep bool) (*graph.Source, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	src, err := graph.NewSource(ctx, graphs, c.labeling())
	if err != nil {
		return nil, err
	}
	held, scratch := make([]float64, src.Len()), make([]float64, src.Len())
	err = src.Each(ctx, func() func(int, *graph.Graph) error {
		return func(i int, g *graph.Graph) error {
			for _, k := range c.Orders {
				sets := c.atLeast(g, k)
				held[i] += sets * float64(16+12*k)
				scratch[i] += sets * 4 * float64(c.Width*(c.SetLayers+3))
			}
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	var total float64
	for _, bytes := range held {
		total += bytes
	}
	if err := src.Admit(ctx, scratch, setsAdvice); err != nil || !keep {
		return src, err
	}
	return src, run.Reserve(ctx, total, "holding the sets of all graphs", setsAdvice)
}
