// Package pairwise holds the kernels that compare two graphs directly, one file
// each. They may also be a feature.Fitter, Needer or Coster, and are
// registered and named as the maps of package feature are.
package pairwise

import (
	"context"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/registry"
)

// Method is a kernel that is computed pair by pair.
type Method interface {
	// Check reports a parameter that is out of range.
	Check() error
	// Finite returns a map with the same kernel, if the parameters and the fitted
	// graphs allow one, or else nil. The map is then used instead.
	Finite() feature.Map
	// Summarize computes what comparisons need of g. The result keeps no slice of g.
	Summarize(ctx context.Context, g *graph.Graph) (Summary, error)
	// Comparer returns the kernel, for one goroutine.
	Comparer() func(ctx context.Context, a, b Summary) (float64, error)
}

// Summary is private to the method that made it.
type Summary interface {
	// Bytes returns its size.
	Bytes() int
}

// Methods holds the registered methods.
var Methods registry.Of[Method]

// Register makes a method known by name, as [feature.Register] does a map.
func Register[M Method](name string, withDefaults func() M) {
	Methods.Add(name, func() Method { return withDefaults() })
}
