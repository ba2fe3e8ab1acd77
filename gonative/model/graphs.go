package model

import (
	"context"
	"errors"
	"fmt"

	"lemango/gonative/graph"
)

const graphsKind = "Graphs"

func init() { kinds[graphsKind] = func() State { return &Graphs{} } }

// Graphs is a saved collection.
type Graphs struct {
	Collection graph.Collection `json:"collection"`
	// Coordinates says how many of the last vertex attributes are a position.
	Coordinates int `json:"n_coordinates"`
}

func (g *Graphs) check() error {
	if g.Coordinates < 0 || (g.Coordinates > g.Collection.NodeAttributes.Dim && len(g.Collection.NodeAttributes.Data) > 0) {
		return errors.New("n_coordinates exceeds the vertex attributes")
	}
	return g.Collection.Validate()
}

// SaveGraphs writes a collection to a file, which Python opens as Graphs.
func SaveGraphs(ctx context.Context, path string, graphs *graph.Collection) error {
	return (&Object{Header{Kind: graphsKind}, &Graphs{Collection: *graphs}}).Save(ctx, path)
}

// LoadGraphs reads a file that holds Graphs.
func LoadGraphs(ctx context.Context, path string) (*graph.Collection, error) {
	o, err := Load(ctx, path)
	if err != nil {
		return nil, err
	}
	g, ok := o.Fitted.(*Graphs)
	if !ok {
		return nil, fmt.Errorf("%s holds a %s, not Graphs", path, o.Kind)
	}
	g.Collection.Origin = o.Reading.Origin()
	return &g.Collection, nil
}
