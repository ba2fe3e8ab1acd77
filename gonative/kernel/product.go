package kernel

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"lemango/gonative/feature"
)

func init() {
	operators["Product"] = func() *Kernel { return Product(New(feature.NewWeisfeilerLeman())) }
}

// Product multiplies kernels entry by entry, each as it is set. The product is not normalised.
func Product(parts ...*Kernel) *Kernel {
	return &Kernel{name: "Product", operator: &productOperator{}, form: overList, parts: slices.Clone(parts)}
}

type productOperator struct{ fixed }

func (o *productOperator) parameters() any { return o }

func (*productOperator) Check() error { return nil }

func (*productOperator) build(k *Kernel, parts []node) (node, error) {
	r := multiplied{make([]float64, len(parts)), make([]float64, len(parts))}
	quad.Legendre{}.FixedLocations(r.points, r.weights, 0, 1)
	return (&composite{opaque(k.name), r, parts}).normalized(k), nil
}

// multiplied is the rule of a product, with a quadrature that is exact for its slopes.
type multiplied struct{ points, weights []float64 }

func (multiplied) usesDiagonals() bool { return false }

func (multiplied) combine(parts []partRow) {
	for _, part := range parts[1:] {
		floats.Mul(parts[0].Cross, part.Cross)
	}
}

// slopes takes the mean of each partial derivative along the straight way, which treats all parts alike.
func (r multiplied) slopes(from, to, slopes []partEntry) {
	for i, t := range r.points {
		for p := range slopes {
			others := r.weights[i]
			for q := range slopes {
				if q != p {
					others *= from[q].Cross + t*(to[q].Cross-from[q].Cross)
				}
			}
			slopes[p].Cross += others
		}
	}
}
