package graph

import (
	"bytes"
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
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&given); err != nil {
		return nil, fmt.Errorf(`graphs must be a JSON list such as [{"nodes": 2, "edges": [[0, 1]]}]: %w`, err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON list of graphs")
	}
	if at := nullInList(text); at >= 0 {
		return nil, fmt.Errorf("a list has null at byte %d; give a value, or leave the graph's whole list out", at)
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

// nullInList returns the place of the first null that is an item of a list, which decoding would take for 0; or -1.
func nullInList(text []byte) int {
	if !bytes.Contains(text, []byte("null")) {
		return -1
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		token, err := decoder.Token()
		if err != nil {
			return -1
		}
		at := int(decoder.InputOffset()) - len("null")
		if token == nil && !bytes.HasSuffix(bytes.TrimSpace(text[:at]), []byte(":")) {
			return at
		}
	}
}
