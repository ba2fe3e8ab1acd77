// Package feature holds the maps that turn one graph into features, one file
// each: a [Map] counts, and an [Embedding] gives a dense vector. They know
// nothing of matrices; package kernel does the rest. Section and equation
// numbers are those of Morris, "Learning with Graphs: Kernel and Neural
// Approaches" (2019).
//
// To add a map, write its type and [Register] it: Python, C and the command
// line then reach it by name. The JSON names of its fields are its parameters
// there, and what it learns has names that start with "fitted_". Each New...
// function has the defaults of the Python class.
package feature

import (
	"context"
	"fmt"

	"lemango/gonative/graph"
	"lemango/gonative/internal/gram"
	"lemango/gonative/internal/registry"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
)

// Map counts features: its kernel is the product of two graphs' counts.
type Map interface {
	// Check reports a parameter that is out of range.
	Check() error
	// Counter returns a Counter for one goroutine.
	Counter() Counter
}

type (
	// Counter adds the features of a graph to a tally, and leaves the graph unchanged.
	Counter = tally.Counter
	// Tally receives one graph's features, through Add(key, count, vertices...).
	// NextRound begins a round of refinement, Divide turns counts into
	// frequencies, and Err tells a long loop to end.
	Tally = tally.Tally
)

// Embedding gives each graph a dense vector: its kernel is their product.
type Embedding interface {
	// Check reports a parameter that is out of range.
	Check() error
	// Dim returns the length of the vectors, after any Fit.
	Dim() int
	// Embedder returns an Embedder for one goroutine.
	Embedder() Embedder
}

// Embedder computes the vectors of an [Embedding].
type Embedder interface {
	// Embed writes the vector of g to out.
	Embed(ctx context.Context, g *graph.Graph, out []float64) error
	// Trace splits the vector of the last call of Embed: part of out[column] is due to the vertices at.
	Trace(visit func(column int, part float64, at []int32))
}

// Fitter is a method that learns from the graphs.
type Fitter interface {
	// Fit replaces what was learnt. Package kernel calls it on a copy, so a user's value never changes.
	Fit(ctx context.Context, src *graph.Source) error
}

// Needer is a method that needs more of graphs than their labels, or less.
type Needer interface {
	// Need amends needs, which lists the labels in use, after any Fit.
	Need(needs *graph.Needs)
}

// Refiner is a [Map] whose features of fewer rounds are those of its first
// rounds. Kernels that differ only in that number then share one count.
type Refiner interface {
	// Depth returns the address of the number of rounds, or nil if that does not hold.
	Depth() *int
}

// Framework is a [Map] that is built on another.
type Framework interface {
	// Inner returns the address of the base map.
	Inner() *Map
}

// Joiner is a [Map] whose matrix is not computed as the product of its counts.
type Joiner interface {
	Joining() Joining
}

// Joining says how a [Joiner]'s matrix is computed.
type Joining struct {
	Counted Map       // whose counts are joined
	Join    gram.Join // how two graphs' counts of one colour add to the kernel
	// Finite reports whether the Joiner's own Counter still gives features whose products are the kernel.
	Finite bool
}

// Cost estimates what one graph takes.
type Cost struct {
	Work   float64 // in steps of a few nanoseconds
	Bytes  float64 // an upper bound on scratch memory
	Advice string  // what to do if that is too much
}

// maxWork is a few minutes.
const maxWork = 5e10

// Limited returns the cost, and refuses one whose work is too long to wait for.
func (c Cost) Limited(what string) (Cost, error) {
	if c.Work > maxWork {
		return c, fmt.Errorf("%w: %s would take about %.2g steps, and the limit is %.2g; %s", run.ErrTooLarge, what, c.Work, maxWork, c.Advice)
	}
	return c, nil
}

// Coster is a method whose cost is more than linear in the size of a graph.
type Coster interface {
	// Cost may also refuse the graph.
	Cost(g *graph.Graph) (Cost, error)
}

// CostOf returns the cost of a method for g.
func CostOf(method any, g *graph.Graph) (Cost, error) {
	if c, ok := method.(Coster); ok {
		return c.Cost(g)
	}
	return Cost{Work: float64(8 * (g.N + len(g.Head)))}, nil
}

// The registered methods.
var (
	Maps       registry.Of[Map]
	Embeddings registry.Of[Embedding]
)

// Register makes a map known by name. The function returns it with its default
// parameters. Call Register from init.
func Register[M Map](name string, withDefaults func() M) {
	Maps.Add(name, func() Map { return withDefaults() })
}
