package graph

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// ReadJSON packs a JSON list of graphs, each with the keys of [Input]:
//
//	[{"nodes": 3, "edges": [[0, 1], [1, 2]], "node_labels": ["C", "C", "O"]}]
func ReadJSON(r io.Reader) (*Collection, error) {
	var given []struct {
		Input
		Edges [][]int `json:"edges"` // as decoding into a pair would drop a third number, and make up a second
	}
	decoder := json.NewDecoder(r)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&given); err != nil {
		return nil, fmt.Errorf(`graphs must be a JSON list such as [{"nodes": 2, "edges": [[0, 1]]}]: %w`, err)
	}
	if _, err := decoder.Token(); err != io.EOF {
		return nil, errors.New("text follows the JSON list of graphs")
	}
	inputs := make([]Input, len(given))
	for i, g := range given {
		inputs[i] = g.Input
		for _, ends := range g.Edges {
			if len(ends) != 2 {
				return nil, fmt.Errorf("graph %d has the edge %.60v, but an edge is a pair of vertices", i, fmt.Sprint(ends))
			}
			inputs[i].Edges = append(inputs[i].Edges, [2]int(ends))
		}
	}
	return Pack(inputs...)
}
