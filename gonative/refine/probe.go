package refine

import (
	"context"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Probe computes the δ-k-LWL colours of the tuples in a [Ball], for any k ≥ 1. They
// are the very colours that [Tuples] and [Vertices] give, but a colour of round h
// depends only on the tuples within h steps (Lemma 3.3.10). The work therefore
// follows the degrees around the centres, and not the size of the graph.
type Probe struct {
	// Colors holds the colours of the ball's first tuples. The next step overwrites it.
	Colors []uint64

	g      *graph.Graph
	ball   *Ball
	round  int
	before []uint64
	tuple  []int32 // by position, counted from the last

	labelFactors, localFactors, pairFactors []uint64

	hubArcs   color.Table // the arcs out of vertices of high degree, listed on first use
	hubLabels []uint64
	listed    bool
}

// hubDegree is the degree above which a neighbour list is not searched.
const hubDegree = 24

// Start gives all the tuples of a ball their colours of round 0.
func (p *Probe) Start(ball *Ball) {
	k := ball.k
	p.g, p.ball, p.round, p.listed = ball.g, ball, 0, false
	run.Resize(&p.tuple, k)
	p.labelFactors, p.localFactors, p.pairFactors = p.labelFactors[:0], p.localFactors[:0], p.pairFactors[:0]
	for j := range k {
		p.labelFactors, p.localFactors = append(p.labelFactors, labelFactor(j)), append(p.localFactors, localFactor(j))
		for i := range k {
			p.pairFactors = append(p.pairFactors, pairFactor(j, i))
		}
	}
	for i := range run.Resize(&p.Colors, ball.table.Len()) {
		p.load(i)
		p.Colors[i] = color.Mix(p.form(-1))
	}
}

// Step runs one round. The first keeps all the tuples, since it can find the colours
// of their neighbours by itself. Each later one loses the ball's outermost layer.
func (p *Probe) Step(ctx context.Context) error {
	p.before, p.Colors = p.Colors, p.before
	run.Resize(&p.Colors, p.ball.Within(len(p.ball.ends)-1-p.round))
	p.round++
	for i := range p.Colors {
		if i%256 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		p.load(i)
		sum := ownFactor * p.before[i]
		for j := range p.tuple {
			if p.round == 1 {
				sum += p.localFactors[j] * p.firstNeighbors(j)
			} else {
				sum += p.localFactors[j] * p.laterNeighbors(i, j)
			}
		}
		p.Colors[i] = color.Mix(sum)
	}
	return nil
}

func (p *Probe) load(i int) {
	for place, v := range p.ball.Tuple(i) {
		p.tuple[len(p.tuple)-1-place] = v
	}
}

// firstNeighbors sums the colours of round 0 over the present tuple's j-neighbours.
func (p *Probe) firstNeighbors(j int) (sum uint64) {
	g, v, others := p.g, p.tuple[j], p.form(j)
	for a := g.Start[v]; a < g.Start[v+1]; a++ {
		p.tuple[j] = g.Head[a]
		sum += g.ArcLabel(a) * color.Mix(others+p.share(j))
	}
	p.tuple[j] = v
	return sum
}

// laterNeighbors sums the colours of the last round over the j-neighbours of tuple i, the present one.
func (p *Probe) laterNeighbors(i, j int) (sum uint64) {
	g, v, place := p.g, p.tuple[j], len(p.tuple)-1-j
	rest := p.ball.table.Keys[i] - token(place, v)
	for a := g.Start[v]; a < g.Start[v+1]; a++ {
		sum += g.ArcLabel(a) * p.before[p.ball.table.Find(rest+token(place, g.Head[a]))]
	}
	return sum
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
