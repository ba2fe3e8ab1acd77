package graph

import (
	"fmt"
	"maps"
	"slices"
)

// Origin names the choices by which graphs were made, such as whether molecules kept their
// hydrogens, so that a model can refuse graphs that were made otherwise. It is never modified.
type Origin map[string]string

// RadiusChoice is the key of an [Origin] for the cutoff of [Collection.WithRadiusEdges].
const RadiusChoice = "the cutoff of radius edges"

// With returns the origin with one more choice.
func (o Origin) With(choice, value string) Origin {
	result := Origin{}
	maps.Copy(result, o)
	result[choice] = value
	return result
}

// Contradiction reports a choice that both origins name, and that differs.
func (o Origin) Contradiction(other Origin) error {
	for _, choice := range slices.Sorted(maps.Keys(o)) {
		if theirs, named := other[choice]; named && theirs != o[choice] {
			return fmt.Errorf("they were read with %s = %s, and the others with %s; read them the same way", choice, theirs, o[choice])
		}
	}
	return nil
}
