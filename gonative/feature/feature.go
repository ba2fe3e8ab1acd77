// Package feature defines what each kernel compares, one file per method.
// Section and equation numbers are those of Morris, "Learning with Graphs:
// Kernel and Neural Approaches" (2019).
//
// A [Map] turns one graph into colours and their counts, and knows nothing of
// matrices; package kernel does the rest. To add one, write its type and
// [Register] it: Python, C and the command line then reach it by name. The
// fields' JSON names are its parameters there.
package feature

import (
	"context"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"lemango/gonative/graph"
)

// Map is a feature map: a kernel is the product of two graphs' counts.
type Map interface {
	// Check reports a parameter that is out of range.
	Check() error
	// Counter returns a Counter for one goroutine.
	Counter() Counter
}

// Counter adds the features of g to t. It leaves g unchanged.
type Counter func(ctx context.Context, g *graph.Graph, t *Tally) error

// Fitter is a [Map] that learns from the graphs, or that needs other data than
// their labels.
type Fitter interface {
	// Fit replaces what was learnt. It amends needs, which lists the labels in use.
	Fit(ctx context.Context, src *graph.Source, needs *graph.Needs) error
}

// Cost estimates what counting one graph takes.
type Cost struct {
	Work   float64 // in steps of a few nanoseconds
	Bytes  float64 // an upper bound on scratch memory
	Advice string  // what to do if that is too much
}

// Coster is a [Map] whose cost is more than linear in the size of a graph.
type Coster interface {
	// Cost may also refuse the graph.
	Cost(g *graph.Graph) (Cost, error)
}

// Pairwise is a [Map] that, for some data or parameters, has no finite
// features and compares graphs pair by pair.
type Pairwise interface {
	// Implicit reports whether this is so after Fit. If it is, Counter is not used.
	Implicit() bool
	// Summarize computes what comparisons need of g.
	Summarize(ctx context.Context, g *graph.Graph) (Summary, error)
	// Comparer returns the kernel, for one goroutine.
	Comparer() func(ctx context.Context, a, b Summary) (float64, error)
}

// Summary is private to the method that made it.
type Summary interface {
	// Bytes returns its size.
	Bytes() int
}

// Framework is a [Map] that is built on another.
type Framework interface {
	// Inner returns the address of the base map.
	Inner() *Map
}

// BaseOf returns the map that m is built on, or nil.
func BaseOf(m Map) Map {
	if f, ok := m.(Framework); ok {
		return *f.Inner()
	}
	return nil
}

// CostOf returns the cost of m for g.
func CostOf(m Map, g *graph.Graph) (Cost, error) {
	if c, ok := m.(Coster); ok {
		return c.Cost(g)
	}
	return Cost{Work: float64(8 * (g.N + len(g.Head)))}, nil
}

// Fit fits m and the maps it is built on.
func Fit(ctx context.Context, m Map, src *graph.Source, needs *graph.Needs) error {
	if base := BaseOf(m); base != nil {
		if err := Fit(ctx, base, src, needs); err != nil {
			return err
		}
		if err := Explicit(base); err != nil {
			return fmt.Errorf("%w, so it cannot be the base of %s; take a kernel that counts, such as WeisfeilerLeman or ShortestPath", err, Name(m))
		}
	}
	if f, ok := m.(Fitter); ok {
		return f.Fit(ctx, src, needs)
	}
	return nil
}

// Explicit reports a fitted map whose kernel is no product of finitely many counts.
func Explicit(m Map) error {
	_, transport := m.(*Filtration)
	if p, ok := m.(Pairwise); transport || ok && p.Implicit() {
		return fmt.Errorf("%s has no finite features here", Name(m))
	}
	return nil
}

// Check checks m and the maps it is built on. No framework may hold itself.
func Check(m Map) error {
	var seen []string
	for outer := "a kernel"; ; m = BaseOf(m) {
		if m == nil {
			return fmt.Errorf("%s needs a feature map as its base", outer)
		}
		if outer = Name(m); slices.Contains(seen, outer) {
			return fmt.Errorf("%[1]s over %[1]s has no meaning; apply it once", outer)
		}
		seen = append(seen, outer)
		if _, ok := m.(Framework); m.Check() != nil || !ok {
			return m.Check()
		}
	}
}

var (
	defaults = map[string]func() Map{}
	names    = map[reflect.Type]string{}
)

// Register makes a map known by name. The function returns it with its default
// parameters. Call Register from init.
func Register(name string, withDefaults func() Map) {
	defaults[name], names[reflect.TypeOf(withDefaults())] = withDefaults, name
}

// New returns the map of that name, with its default parameters.
func New(name string) (Map, error) {
	if withDefaults, ok := defaults[name]; ok {
		return withDefaults(), nil
	}
	return nil, fmt.Errorf("there is no kernel %q; choose from %v", name, Names())
}

// Names lists the registered maps.
func Names() []string { return slices.Sorted(maps.Keys(defaults)) }

// Name returns the name under which m is registered, or else that of its type.
func Name(m Map) string {
	if name, ok := names[reflect.TypeOf(m)]; ok {
		return name
	}
	return reflect.TypeOf(m).String()
}

// maxRepeats bounds numbers of rounds, samples and the like.
const maxRepeats = 1 << 24

func within(name string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s must be between %d and %d, not %d", name, least, most, value)
	}
	return nil
}

func checkRounds(rounds int) error { return within("n_iter", rounds, 0, 100_000) }

func positive(name string, value float64) error {
	if !(value > 0) || math.IsInf(value, 0) {
		return fmt.Errorf("%s must be positive and finite, not %v", name, value)
	}
	return nil
}

func oneOf(name, value string, choices ...string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("%s must be one of %q, not %q", name, choices, value)
	}
	return nil
}
