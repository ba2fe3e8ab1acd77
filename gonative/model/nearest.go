package model

import (
	"context"
	"errors"
	"fmt"

	"lemango/gonative/graph"
	"lemango/gonative/kernel"
)

func init() { kinds["NearestGraphs"] = func() State { return &NearestGraphs{} } }

// NearestGraphs is a fitted NearestGraphs. Its kernel's graphs are the library.
type NearestGraphs struct {
	onKernel
	Columns []Column `json:"columns"` // what the library's file said of its graphs, if anything

	library *kernel.Library // from first use, under the kernel's lock
}

// Column has a cell of text for each graph, such as its identifier.
type Column struct {
	Name  string   `json:"name"`
	Cells []string `json:"cells"`
}

func (n *NearestGraphs) check() error {
	for _, column := range n.Columns {
		if len(column.Cells) != n.size() {
			return errors.New("each column must have a cell for each graph")
		}
	}
	return n.checkKernel()
}

func (n *NearestGraphs) indexed(ctx context.Context) (_ *kernel.Library, err error) {
	k := &n.Kernel.Fitted
	k.mu.Lock()
	defer k.mu.Unlock()
	if n.library == nil {
		n.library, err = k.Description.Library(ctx, k.graphs())
	}
	return n.library, err
}

// Close releases the index.
func (n *NearestGraphs) Close() {
	n.Kernel.Fitted.mu.Lock()
	defer n.Kernel.Fitted.mu.Unlock()
	if n.library != nil {
		n.library.Close()
		n.library = nil
	}
}

// Search returns, for each query, the wanted graphs of a saved NearestGraphs.
func (o *Object) Search(ctx context.Context, queries *graph.Collection, wanted kernel.Wanted) (*kernel.Neighbors, error) {
	n, ok := o.Fitted.(*NearestGraphs)
	if !ok {
		return nil, fmt.Errorf("only a fitted NearestGraphs can be searched, and not this %s", o.Kind)
	}
	if err := o.Reading.admit(queries); err != nil {
		return nil, err
	}
	library, err := n.indexed(ctx)
	if err != nil {
		return nil, err
	}
	return library.Search(ctx, queries, wanted)
}
