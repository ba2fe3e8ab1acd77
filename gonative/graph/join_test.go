package graph_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
)

func fingerprints(t graphtest.Failer, c *graph.Collection, l graph.NodeLabeling) (prints []uint64) {
	src, err := graph.NewSource(context.Background(), c, graph.Labeling{Nodes: l})
	graphtest.Check(t, err)
	load := src.Loader()
	for i := range c.Len() {
		g := load(i)
		prints = append(prints, g.Fingerprint()+uint64(len(g.Weights)+1000*len(g.NodeAttributes.Data)))
	}
	return prints
}

func TestSlicesJoinToTheWhole(t *testing.T) {
	graphtest.Property(t, func(t *rapid.T) {
		inputs, singles := make([]graph.Input, 5), make([]*graph.Collection, 5)
		for i := range inputs {
			g := graphtest.Draw(t, 4)
			if rapid.Bool().Draw(t, "reals") {
				g.NodeLabels, g.Weights = nil, make([]float64, len(g.Edges))
				g.NodeAttributes = slices.Repeat([][]float64{{1, 2}}, g.Nodes)
			}
			g.Descriptors = []float64{float64(i)}
			inputs[i], singles[i] = g, graphtest.Pack(t, g)
		}
		whole, cut := graphtest.Pack(t, inputs...), rapid.IntRange(0, 5).Draw(t, "cut")
		want := fingerprints(t, whole, graph.OwnLabels)
		for _, parts := range [][]*graph.Collection{singles, {whole.Slice(0, cut), whole.Slice(cut, 5)}} {
			joined, err := graph.Join(parts...)
			graphtest.Check(t, err)
			if !slices.Equal(fingerprints(t, joined, graph.OwnLabels), want) || !slices.Equal(joined.Descriptors.Data, whole.Descriptors.Data) {
				t.Fatal("the joined graphs differ")
			}
		}
		if got := fingerprints(t, whole.Take([]int{3, 0, 3}), graph.OwnLabels); !slices.Equal(got, []uint64{want[3], want[0], want[3]}) {
			t.Fatal("the taken graphs differ")
		}
	})
}

func TestSlicesOfManyLabelsKeepThoseInUse(t *testing.T) {
	inputs := make([]graph.Input, 1000)
	for i := range inputs {
		own := graph.Int(int64(i))
		inputs[i] = graph.Input{Nodes: 3, NodeLabels: []graph.Label{own, graph.String("all"), own}}
	}
	whole := graphtest.Pack(t, inputs...)
	want := fingerprints(t, whole, graph.OwnLabels)
	for size := 1; size < 30; size++ {
		part := whole.Slice(500, 500+size)
		if !slices.Equal(fingerprints(t, part, graph.OwnLabels), want[500:500+size]) || len(part.NodeLabels.Values) != size+1 {
			t.Errorf("a slice of %d differs", size)
		}
	}
}

func TestJoinRefusesOtherDimensions(t *testing.T) {
	one, two := graphtest.Pack(t, graph.Input{Descriptors: []float64{1}}), graphtest.Pack(t, graph.Input{Descriptors: []float64{1, 2}})
	if _, err := graph.Join(one, two); err == nil || !strings.Contains(err.Error(), "descriptors") {
		t.Error(err)
	}
}

func TestPartsLabelAsTheirValuesWould(t *testing.T) {
	c, n, zero, one := graph.String("C"), graph.String("N"), graph.Int(0), graph.Int(1)
	pair := func(labels ...graph.Label) *graph.Collection {
		return graphtest.Pack(t, graph.Input{Nodes: 2, Edges: [][2]int{{0, 1}}, NodeLabels: labels})
	}
	named := pair(zero, one)
	named.NodeLabels.Parts = []graph.LabelPart{{Name: "element", Values: []graph.Label{c, n}}, {Name: "charge", Values: []graph.Label{zero, one}}}
	for labeling, plain := range map[graph.NodeLabeling]*graph.Collection{
		graph.LabelParts("element"):           pair(c, n),
		graph.LabelParts("charge", "element"): pair(graph.Tuple(c, zero), graph.Tuple(n, one)),
	} {
		if !slices.Equal(fingerprints(t, named.Slice(0, 1), labeling), fingerprints(t, plain, graph.OwnLabels)) {
			t.Errorf("%s differs", labeling)
		}
	}
	if _, err := graph.NewSource(context.Background(), named, graph.Labeling{Nodes: graph.LabelParts("ring")}); err == nil {
		t.Error("an unknown part was accepted")
	}
}
