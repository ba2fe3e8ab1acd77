package model

import (
	"path/filepath"
	"slices"
	"testing"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/kernel"
)

func TestSavedLibraryIsSearched(t *testing.T) {
	path := func(n int) graph.Input {
		return graphtest.Where(n, func(u, v int) bool { return u-v == 1 || v-u == 1 })
	}
	library, file := graphtest.Pack(t, path(2), path(8), path(5)), filepath.Join(t.TempDir(), "library.lemango")
	fitted, err := kernel.Tanimoto(kernel.New(&feature.WeisfeilerLeman{})).Fit(t.Context(), library)
	graphtest.Check(t, err)
	state := &NearestGraphs{}
	state.Kernel.Kind, state.Kernel.Fitted.Description = "Tanimoto", fitted
	state.Kernel.Fitted.Graphs = Nested[Graphs]{Header{Kind: graphsKind}, Graphs{Collection: *library}}
	graphtest.Check(t, (&Object{Header{Kind: "NearestGraphs"}, state}).Save(t.Context(), file))

	loaded, err := Load(t.Context(), file)
	graphtest.Check(t, err)
	defer loaded.Close()
	found, err := loaded.Search(t.Context(), graphtest.Pack(t, path(4)), kernel.Wanted{Nearest: 2})
	graphtest.Check(t, err)
	if !slices.Equal(found.Index, []int32{2, 0}) || !slices.Equal(found.Values, []float64{0.8, 0.5}) {
		t.Errorf("found %v", found)
	}
}
