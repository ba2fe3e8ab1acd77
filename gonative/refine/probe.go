package refine

import (
	"context"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Probe computes the δ-k-LWL colours of single tuples, for any k ≥ 1. They are
// the very colours that [Tuples] and [Vertices] give, but only the tuples within
// h local steps are explored for round h (Lemma 3.3.10). The work for a tuple
// therefore depends on the degrees around it, and not on the size of the graph.
type Probe struct {
	ctx   context.Context
	g     *graph.Graph
	tuple []int32 // by position, counted from the last
	err   error

	labelFactors, localFactors, pairFactors []uint64

	seen   color.Table // (round, tuple)
	colors []uint64    // by number in seen

	hubArcs   color.Table // the arcs out of vertices of high degree, listed on first use
	hubLabels []uint64
	listed    bool
}

// hubDegree is the degree above which a neighbour list is not searched.
const hubDegree = 24

// Start prepares for k-tuples of g.
func (p *Probe) Start(ctx context.Context, g *graph.Graph, k int) {
	p.ctx, p.g, p.listed, p.err = ctx, g, false, nil
	p.seen.Reset()
	run.Resize(&p.tuple, k)
	p.labelFactors, p.localFactors, p.pairFactors = p.labelFactors[:0], p.localFactors[:0], p.pairFactors[:0]
	for j := range k {
		p.labelFactors, p.localFactors = append(p.labelFactors, labelFactor(j)), append(p.localFactors, localFactor(j))
		for i := range k {
			p.pairFactors = append(p.pairFactors, pairFactor(j, i))
		}
	}
}

// Colors sets colors[h] to the colour of tuple in round h.
func (p *Probe) Colors(tuple []int32, colors []uint64) error {
	if p.seen.Len() > 1<<14 { // small graphs reuse earlier samples; large ones want the cache
		p.seen.Reset()
	}
	for j, v := range tuple {
		p.tuple[len(tuple)-1-j] = v
	}
	for h := range colors {
		colors[h] = p.color(h)
	}
	return p.err
}

func (p *Probe) color(round int) uint64 {
	if round == 0 {
		return color.Mix(p.form(-1))
	}
	key := color.Mix(uint64(round))
	for _, v := range p.tuple {
		key = color.Mix(key ^ uint64(v))
	}
	known := p.seen.Len()
	id := p.seen.ID(key)
	if id < known {
		return p.colors[id]
	}
	p.colors = append(p.colors[:id], 0)
	if id%(1<<10) == 0 && p.err == nil {
		p.err = p.ctx.Err()
	}
	if id&(id-1) == 0 && p.err == nil {
		p.err = run.Reserve(p.ctx, 64*float64(id), "the neighbourhood of a sample", "lower n_iter or k")
	}
	if p.err != nil {
		return 0
	}
	g, sum := p.g, ownFactor*p.color(round-1)
	for j, v := range p.tuple {
		var others, local uint64
		if round == 1 {
			others = p.form(j)
		}
		for a := g.Start[v]; a < g.Start[v+1] && p.err == nil; a++ {
			p.tuple[j] = g.Head[a]
			if round == 1 {
				local += g.ArcLabel(a) * color.Mix(others+p.share(j))
			} else {
				local += g.ArcLabel(a) * p.color(round-1)
			}
		}
		p.tuple[j] = v
		sum += p.localFactors[j] * local
	}
	p.colors[id] = color.Mix(sum)
	return p.colors[id]
}

// form returns the linear form of round 0 without the terms of position skip.
func (p *Probe) form(skip int) (sum uint64) {
	for j, v := range p.tuple {
		if j == skip {
			continue
		}
		sum += p.labelFactors[j] * p.g.Labels[v]
		for i, w := range p.tuple[:j] {
			if i != skip {
				sum += p.pairFactors[j*len(p.tuple)+i] * p.relation(v, w)
			}
		}
	}
	return sum
}

// share returns the terms that form(j) leaves out.
func (p *Probe) share(j int) uint64 {
	v, k := p.tuple[j], len(p.tuple)
	sum := p.labelFactors[j] * p.g.Labels[v]
	for i, w := range p.tuple {
		if i < j {
			sum += p.pairFactors[j*k+i] * p.relation(v, w)
		} else if i > j {
			sum += p.pairFactors[i*k+j] * p.relation(w, v)
		}
	}
	return sum
}

var equalColor, apartColor = color.Mix(equal), color.Mix(apart)

// relation searches the shorter of the two neighbour lists first.
func (p *Probe) relation(u, v int32) uint64 {
	if u == v {
		return equalColor
	}
	g := p.g
	near, other := g.Neighbors(int(u)), v
	if len(near) > g.Degree(int(v)) {
		near, other = g.Neighbors(int(v)), u
	}
	if len(near) > hubDegree {
		return p.hubRelation(u, v)
	}
	for i, w := range near {
		switch {
		case w != other:
		case other == v || len(g.ArcLabels) == 0:
			return color.Mix(g.ArcLabel(g.Start[u+v-other] + int32(i)))
		default: // the label wanted is that of the reverse arc
			return p.hubRelation(u, v)
		}
	}
	return apartColor
}

func (p *Probe) hubRelation(u, v int32) uint64 {
	g := p.g
	key := func(u, v int32) uint64 { return color.Mix(uint64(u)<<32 | uint64(v)) }
	if g.Degree(int(u)) <= hubDegree {
		for a := g.Start[u]; a < g.Start[u+1]; a++ {
			if g.Head[a] == v {
				return color.Mix(g.ArcLabel(a))
			}
		}
	}
	if !p.listed {
		p.hubArcs.Reset()
		p.hubLabels, p.listed = p.hubLabels[:0], true
		for hub := range int32(g.N) {
			for a := g.Start[hub]; g.Degree(int(hub)) > hubDegree && a < g.Start[hub+1]; a++ {
				p.hubArcs.ID(key(hub, g.Head[a]))
				p.hubLabels = append(p.hubLabels, color.Mix(g.ArcLabel(a)))
			}
		}
	}
	if id := p.hubArcs.Find(key(u, v)); id >= 0 {
		return p.hubLabels[id]
	}
	return apartColor
}
