package kernel

import (
	"context"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

func (c *coreSum) explainer(ctx context.Context, support *graph.Collection) (explainer, error) {
	return newFeatureExplainer(ctx, c, c.join, support)
}

func (c *coreSum) vectors(ctx context.Context, graphs *graph.Collection) (*vectors, error) {
	whole, err := c.base.vectors(ctx, graphs) // the largest cores, and the reason if there are no features
	if err != nil {
		return nil, err
	}
	var levels []vectorLevel
	err = eachLevel(ctx, graphs, func(l coreLevel, cores *graph.Collection, origins []int32) error {
		own, err := c.base.vectors(ctx, cores)
		levels = append(levels, vectorLevel{l, own, origins})
		return err
	})
	return &vectors{graphs, whole.workers, func() vector { return &coreVector{levels: levels, normalize: c.normalize} }}, err
}

type vectorLevel struct {
	coreLevel
	*vectors
	origins []int32
}

// coreVector puts the base's vectors of all k-cores side by side.
type coreVector struct {
	levels    []vectorLevel
	normalize bool

	parts  []vector // by level, as far as any graph has come
	places []int    // of the present graph among the members of each level that it reaches
	all    entries
}

func (v *coreVector) set(ctx context.Context, i int) error {
	v.all.reset()
	v.places = v.places[:0]
	for number, l := range v.levels {
		place, reached := slices.BinarySearch(l.members, i)
		if !reached {
			break
		}
		if number == len(v.parts) {
			v.parts = append(v.parts, l.newVector())
		}
		v.places = append(v.places, place)
		if err := v.parts[number].set(ctx, place); err != nil {
			return err
		}
		own := v.parts[number].entries()
		if err := run.Reserve(ctx, 56*float64(len(v.all.keys)+(l.last-l.first+1)*len(own.keys)), "listing its features", "use the kernel matrix"); err != nil {
			return err
		}
		for k := l.first; k <= l.last; k++ {
			for _, key := range own.keys {
				v.all.keys = append(v.all.keys, color.Join(key, uint64(k)))
			}
			v.all.values = append(v.all.values, own.values...)
		}
	}
	return v.all.finish(v.normalize)
}

func (v *coreVector) entries() *entries { return &v.all }

// counted keeps the keys of each core apart, as a colour there is not that of the whole graph.
func (v *coreVector) counted() []countedRun {
	if len(v.places) == 0 || len(v.parts[0].counted()) == 0 {
		return nil
	}
	return []countedRun{{0, v.all.keys, v.parts[0].counted()[0].labeling}}
}

func (v *coreVector) trace(ctx context.Context, visit func(origin)) error {
	first := 0
	var at []int32
	for number, place := range v.places {
		l, part := v.levels[number], v.parts[number]
		core := l.origins[l.graphs.NodeStart[place]:l.graphs.NodeStart[place+1]]
		copies := l.last - l.first + 1
		err := traceCopies(ctx, part, first, copies, func(o origin) {
			at = at[:0]
			o.eachVertex(len(core), func(vertex int, _ float64) { at = append(at, core[vertex]) })
			o.at = at
			visit(o)
		})
		if err != nil {
			return err
		}
		first += copies * len(part.entries().keys)
	}
	return nil
}
