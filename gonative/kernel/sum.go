package kernel

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/color"
	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

func init() { operators["Sum"] = func() *Kernel { return Sum(New(feature.NewWeisfeilerLeman())) } }

// Sum adds kernels entry by entry, each as it is set. The sum is not normalised.
// If all parts have finite features, its own are theirs, side by side.
func Sum(parts ...*Kernel) *Kernel { return WeightedSum(nil, parts...) }

// WeightedSum is [Sum] with a weight, which is not negative, for each part.
func WeightedSum(weights []float64, parts ...*Kernel) *Kernel {
	return &Kernel{name: "Sum", operator: &sumOperator{Weights: slices.Clone(weights)}, form: overList, parts: slices.Clone(parts)}
}

type sumOperator struct {
	fixed
	Weights []float64 `json:"weights"`
}

func (o *sumOperator) parameters() any { return o }

func (o *sumOperator) Check() error {
	if slices.ContainsFunc(o.Weights, func(w float64) bool { return !(w >= 0 && w <= math.MaxFloat64) }) {
		return fmt.Errorf("weights must be finite and not negative, as a kernel's must, but are %v", o.Weights)
	}
	return nil
}

func (o *sumOperator) build(k *Kernel, parts []node) (node, error) {
	weights := o.Weights
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(parts))
	}
	if len(weights) != len(parts) {
		return nil, fmt.Errorf("there are %d weights for %d kernels", len(weights), len(parts))
	}
	whole := &composite{opaque(k.name), weighted(weights), parts}
	roots := make([]float64, len(weights))
	for p, weight := range weights {
		roots[p] = math.Sqrt(weight)
	}
	return &sum{whole.normalized(k), parts, weights, roots, k.normalize}, nil
}

// weighted is the rule of a sum.
type weighted []float64

func (weighted) usesDiagonals() bool { return false }

func (w weighted) combine(parts []partRow) {
	if w[0] != 1 {
		floats.Scale(w[0], parts[0].Cross)
	}
	for p := 1; p < len(w); p++ {
		floats.AddScaled(parts[0].Cross, w[p], parts[p].Cross)
	}
}

func (w weighted) slopes(_, _, slopes []partEntry) {
	for p, weight := range w {
		slopes[p].Cross = weight
	}
}

// sum is a composite that also has its parts' counts and features.
type sum struct {
	node
	parts     []node
	weights   []float64
	factors   []float64 // multiply the parts' features, so that the weights multiply their kernels
	normalize bool
}

// overlap multiplies each part's counts by its weight.
func (s *sum) overlap() (node, error) {
	overlaps := make([]node, len(s.parts))
	for p, part := range s.parts {
		var err error
		if overlaps[p], err = part.overlap(); err != nil {
			return nil, err
		}
	}
	return &sum{&composite{"Sum", weighted(s.weights), overlaps}, overlaps, s.weights, s.weights, false}, nil
}

func (s *sum) vectors(ctx context.Context, graphs *graph.Collection) (*vectors, error) {
	parts, workers := make([]*vectors, len(s.parts)), run.Workers(ctx)
	for p, part := range s.parts {
		var err error
		if parts[p], err = part.vectors(ctx, graphs); err != nil {
			return nil, err
		}
		workers = min(workers, parts[p].workers)
	}
	return &vectors{graphs, workers, func() vector {
		v := &sumVector{sum: s}
		for _, part := range parts {
			v.vectors = append(v.vectors, part.newVector())
		}
		return v
	}}, nil
}

// sumVector puts the parts' vectors side by side, each times its factor.
type sumVector struct {
	sum     *sum
	vectors []vector
	all     entries
}

func (v *sumVector) set(ctx context.Context, i int) error {
	v.all.reset()
	for p, part := range v.vectors {
		if err := part.set(ctx, i); err != nil {
			return err
		}
		own, factor := part.entries(), v.sum.factors[p]
		for e, key := range own.keys {
			v.all.keys, v.all.values = append(v.all.keys, color.Join(key, uint64(p))), append(v.all.values, factor*own.values[e])
		}
	}
	return v.all.finish(v.sum.normalize)
}

func (v *sumVector) entries() *entries { return &v.all }

func (v *sumVector) counted() (runs []countedRun) {
	first := 0
	for _, part := range v.vectors {
		for _, own := range part.counted() {
			own.first += first
			runs = append(runs, own)
		}
		first += len(part.entries().keys)
	}
	return runs
}

func (v *sumVector) trace(ctx context.Context, visit func(origin)) error {
	first := 0
	for _, part := range v.vectors {
		if err := traceCopies(ctx, part, first, 1, visit); err != nil {
			return err
		}
		first += len(part.entries().keys)
	}
	return nil
}
