package kernel

import (
	"context"
	"fmt"

	"lemango/gonative/graph"
)

// A fitted kernel is a tree of nodes, and a matrix is computed row by row.
//
//  1. A [plan] lists the tree's leaves, and finds those that can share work.
//  2. For a collection, the leaves prepare operands in a [batch]: counts, dense
//     vectors or summaries. Each node then has a [side], which knows its diagonal.
//  3. The operands of two batches are multiplied a band at a time, and each row
//     passes up through the tree while it is in cache. So no part of an
//     expression needs a matrix of its own.

// node computes a fitted kernel. It is never modified.
type node interface {
	leaves() []leaf
	// side returns the node's share of a batch in which its leaves are prepared.
	side(ctx context.Context, b *batch) (side, error)

	// A kernel may lack the rest; see [opaque].

	// counts returns the node as the base of a framework.
	counts() (*counts, error)
	// overlap returns the kernel Σ min over the node's raw counts.
	overlap() (node, error)
	// vectors returns the features whose products are the kernel.
	vectors(ctx context.Context, graphs *graph.Collection) (*vectors, error)
	// explainer prepares to split the kernel of new graphs with these.
	explainer(ctx context.Context, support *graph.Collection) (explainer, error)
	// searcher indexes graphs for a search that is quicker than the rows, or returns errNoSearcher.
	searcher(ctx context.Context, library *graph.Collection) (searcher, error)
}

// side is one collection under one node.
type side interface {
	diagonal(ctx context.Context) ([]float64, error)
	// rows returns the matrix of this side by right, which the same node made, for one goroutine.
	rows(w *bandReader, right side) rowFunc
}

// rowFunc writes the first entries of row i to dst, once the reader is at its band.
type rowFunc func(i int, dst []float64) error

// opaque is the name of a kernel that has nothing but matrices. A node embeds it,
// and overrides what it has.
type opaque string

func (name opaque) counts() (*counts, error) {
	return nil, fmt.Errorf("%s has no counts of its own here", name)
}

func (name opaque) overlap() (node, error) {
	_, err := name.counts()
	return nil, err
}

func (name opaque) vectors(context.Context, *graph.Collection) (*vectors, error) {
	return nil, fmt.Errorf("%s has no finite features here; use its kernel matrix, or Nystroem for dense features", name)
}

func (name opaque) explainer(context.Context, *graph.Collection) (explainer, error) {
	return nil, fmt.Errorf("%s has no finite features here, so its values cannot be split among vertices", name)
}

func (opaque) searcher(context.Context, *graph.Collection) (searcher, error) {
	return nil, errNoSearcher
}

// asBase adds to the reason why a kernel cannot be the base of another.
func asBase(reason error, outer string) error {
	return fmt.Errorf("%w, so it cannot be the base of %s; take a kernel that counts, such as WeisfeilerLeman or ShortestPath", reason, outer)
}
