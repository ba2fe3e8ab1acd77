package kernel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
)

func init() {
	operators["RBF"] = func() *Kernel { return RBF(New(feature.NewWeisfeilerLeman()), Median, 2) }
}

// Gamma is a positive number, or [Median].
type Gamma float64

// Median stands for one over the median of d^power, among the pairs of at most
// 512 evenly spaced graphs of the fit. If most of those pairs are at distance 0,
// it takes the others. In JSON it is "median".
const Median = Gamma(-math.MaxFloat64)

const medianSample = 512

// RBF is exp(−gamma·d^power), where d is the metric of base as it is set
// (eq. 3.20). A power of 2 gives the Gaussian kernel, and 1 the Laplace kernel;
// above 2 it would be no kernel.
func RBF(base *Kernel, gamma Gamma, power float64) *Kernel {
	return &Kernel{name: "RBF", operator: &rbf{Gamma: gamma, Power: power}, form: overBase, parts: []*Kernel{base}, normalize: true}
}

// MarshalJSON implements [json.Marshaler].
func (g Gamma) MarshalJSON() ([]byte, error) {
	if g == Median {
		return []byte(`"median"`), nil
	}
	return json.Marshal(float64(g))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (g *Gamma) UnmarshalJSON(text []byte) error {
	if string(text) == `"median"` {
		*g = Median
	} else if json.Unmarshal(text, (*float64)(g)) != nil {
		return fmt.Errorf(`gamma must be a positive number or "median", not %s`, text)
	}
	return nil
}

type rbf struct {
	Gamma       Gamma   `json:"gamma"`
	Power       float64 `json:"power"`
	FittedGamma float64 `json:"fitted_gamma,omitempty"`
}

func (o *rbf) parameters() any { return o }

func (o *rbf) Check() error {
	if !(o.Power > 0 && o.Power <= 2) {
		return fmt.Errorf("power must be above 0 and at most 2, not %v", o.Power)
	}
	if o.Gamma == Median {
		return nil
	}
	return check.Positive("gamma", float64(o.Gamma))
}

func (o *rbf) learn(ctx context.Context, _ *Kernel, parts []node, graphs *graph.Collection) error {
	o.FittedGamma = 0
	if o.Gamma != Median {
		return nil
	}
	sample := make([]int, min(graphs.Len(), medianSample))
	for i := range sample {
		sample[i] = i * graphs.Len() / len(sample)
	}
	n := len(sample)
	matrix := make([]float64, n*n)
	err := (&plan{}).add(parts[0]).squares(ctx, graphs.Take(sample), matrix)
	if named, ok := errors.AsType[*graph.Error](err); ok {
		named.Graph = sample[named.Graph]
	}
	var powers []float64
	for i := range n {
		for j := range i {
			powers = append(powers, raise(squaredDistance(partEntry{matrix[i*n+j], matrix[i*n+i], matrix[j*n+j]}), o.Power))
		}
	}
	slices.Sort(powers)
	positive := slices.DeleteFunc(slices.Clone(powers), func(x float64) bool { return x == 0 })
	o.FittedGamma = 1 / cmp.Or(median(powers), median(positive), 1)
	return err
}

// median returns 0 for no numbers.
func median(sorted []float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (o *rbf) build(k *Kernel, parts []node) (node, error) {
	r := radial{float64(o.Gamma), o.Power}
	if o.Gamma == Median {
		r.gamma = o.FittedGamma
	}
	return &composite{opaque(k.name), r, parts}, check.Positive("gamma", r.gamma)
}

// radial is the rule of an RBF. Normalising it changes nothing.
type radial struct{ gamma, power float64 }

// squaredDistance takes mere rounding for 0, as a root would magnify it.
func squaredDistance(k partEntry) float64 {
	total := k.Own + k.Other
	if squared := total - 2*k.Cross; squared > 1e-13*total {
		return squared
	}
	return 0
}

// raise returns d^power, given d².
func raise(squared, power float64) float64 {
	switch power {
	case 2:
		return squared
	case 1:
		return math.Sqrt(squared)
	}
	return math.Pow(squared, power/2)
}

func (r radial) at(squared float64) float64 { return math.Exp(-r.gamma * raise(squared, r.power)) }

func (radial) usesDiagonals() bool { return true }

func (r radial) combine(parts []partRow) {
	k := parts[0]
	for j, cross := range k.Cross {
		k.Cross[j] = r.at(squaredDistance(partEntry{cross, k.Own, k.Others[j]}))
	}
}

// slopes takes the secant as a function of d², which is linear in the base's values.
func (r radial) slopes(from, to, slopes []partEntry) {
	a, b := squaredDistance(from[0]), squaredDistance(to[0])
	if math.Abs(b-a) <= 1e-6*a {
		b = a * (1 + 1e-6)
	}
	if a != b {
		slope := (r.at(b) - r.at(a)) / (b - a)
		slopes[0] = partEntry{Cross: -2 * slope, Own: slope, Other: slope}
	}
}
