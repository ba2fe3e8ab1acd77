package graph

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Labeling says which labels algorithms see. The zero value uses what the
// graphs have. Self-loops, parallel edges and directions show in any case.
type Labeling struct {
	Nodes       NodeLabeling
	IgnoreEdges bool
}

// NodeLabeling says where vertex labels come from: one of the constants, or
// [LabelParts]. In JSON it is true, false, "degree" or a list of names.
type NodeLabeling string

// The labellings that need no names.
const (
	OwnLabels NodeLabeling = "" // the graphs' own, if they have any
	NoLabels  NodeLabeling = "false"
	Degrees   NodeLabeling = `"degree"`
)

// LabelParts labels vertices by some of their [Labels.Parts], in the order in
// which the collection lists them: by the value of one, or the tuple of several.
func LabelParts(names ...string) NodeLabeling {
	text, _ := json.Marshal(slices.Compact(slices.Sorted(slices.Values(names)))) // strings always encode
	return NodeLabeling(text)
}

// MarshalJSON implements [encoding/json.Marshaler].
func (l NodeLabeling) MarshalJSON() ([]byte, error) {
	if l == OwnLabels {
		return []byte("true"), nil
	}
	return []byte(l), nil
}

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (l *NodeLabeling) UnmarshalJSON(text []byte) error {
	switch given := NodeLabeling(text); given {
	case "true":
		*l = OwnLabels
	case NoLabels, Degrees:
		*l = given
	default:
		names, err := given.names()
		if err != nil {
			return err
		}
		*l = LabelParts(names...)
	}
	return nil
}

func (l NodeLabeling) names() (names []string, err error) {
	if json.Unmarshal([]byte(l), &names) != nil || len(names) == 0 {
		return nil, fmt.Errorf(`node_labels must be true, false, "degree" or a list of parts such as ["element"], not %s`, l)
	}
	return names, nil
}

// FromGraphs reports whether the labelling reads the graphs' labels.
func (l NodeLabeling) FromGraphs() bool { return l != NoLabels && l != Degrees }

// values returns the label for each code of the collection's vertices.
func (l NodeLabeling) values(c *Collection) ([]Label, error) {
	if l == OwnLabels || !l.FromGraphs() {
		return c.NodeLabels.Values, nil
	}
	names, err := l.names()
	if err != nil || c.NodeStart[c.Len()] == 0 {
		return nil, err
	}
	var (
		known  []string
		chosen []LabelPart
	)
	for _, part := range c.NodeLabels.Parts {
		known = append(known, part.Name)
		if slices.Contains(names, part.Name) {
			chosen = append(chosen, part)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("the kernel reads the part %q of an atom's label, but these graphs' labels have the parts %q; give SMILES or RDKit molecules, or in Go and C the parts themselves", name, known)
		}
	}
	if len(chosen) == 1 {
		return chosen[0].Values, nil
	}
	values, tuple := make([]Label, len(c.NodeLabels.Values)), make([]Label, len(chosen))
	for code := range values {
		for i, part := range chosen {
			tuple[i] = part.Values[code]
		}
		values[code] = Tuple(tuple...)
	}
	return values, nil
}
