package graph

import (
	"fmt"
	"slices"
)

// WithPart returns the labels with one more of their [Labels.Parts], given its value for each item.
func (l Labels) WithPart(name string, values []Label) (Labels, error) {
	if len(values) != len(l.Codes) || slices.Contains(l.Codes, -1) || slices.Contains(values, Label{}) {
		return Labels{}, fmt.Errorf("the part %q needs a value for each of %d items, all of which have labels", name, len(l.Codes))
	}
	if slices.ContainsFunc(l.Parts, func(p LabelPart) bool { return p.Name == name }) {
		return Labels{}, fmt.Errorf("the labels already have a part %q", name)
	}
	type combination struct {
		code  int32
		value Label
	}
	result := Labels{Codes: make([]int32, len(values)), Parts: make([]LabelPart, len(l.Parts))}
	added, known := LabelPart{Name: name}, map[combination]int32{}
	for i, old := range l.Codes {
		code, ok := known[combination{old, values[i]}]
		if !ok {
			code = int32(len(result.Values))
			known[combination{old, values[i]}] = code
			result.Values, added.Values = append(result.Values, l.Values[old]), append(added.Values, values[i])
			for p, part := range l.Parts {
				result.Parts[p] = LabelPart{part.Name, append(result.Parts[p].Values, part.Values[old])}
			}
		}
		result.Codes[i] = code
	}
	result.Parts = append(result.Parts, added)
	return result, nil
}
