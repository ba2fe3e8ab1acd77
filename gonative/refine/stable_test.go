package refine

import (
	"testing"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
)

func TestALongGraphsHashIsThatOfItsFirstStableRound(t *testing.T) {
	for _, length := range []int{1, 2, 7, 8, 9, 10, 24, 25, 26, 27, 248, 249, 250, 251, 1100} {
		input := graphtest.Where(1100, func(u, v int) bool { return v == u+1 && v < length })
		var (
			r     Vertices
			table color.Table
		)
		r.Start(graphtest.Derive(t, input))
		for before := 0; table.Distinct(r.Colors) > before; r.Step() {
			before = table.Len()
		}
		src, err := graph.NewSource(t.Context(), graphtest.Pack(t, input), graph.Labeling{})
		graphtest.Check(t, err)
		hashes, err := Hashes(t.Context(), src, 1, Local)
		graphtest.Check(t, err)
		if hashes[0] != color.Sum(r.Colors) {
			t.Errorf("the hash differs for a path of %d", length)
		}
	}
}
