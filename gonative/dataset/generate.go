package dataset

import (
	"math/rand/v2"
	"slices"

	"lemango/gonative/graph"
)

// classified packs generated graphs, which are valid by construction.
func classified(graphs []graph.Input, classes []float64) *Dataset {
	c, err := graph.Pack(graphs...)
	if err != nil {
		panic(err)
	}
	return &Dataset{c, graph.Attributes{Dim: 1, Data: classes}, true}
}

// CSL returns the circular skip link graphs of Murphy et al. (2019): cycles of 41
// vertices, each also joined to the vertex a fixed skip ahead. Each of ten skips
// is a class of 15 differently numbered copies. All are 4-regular, so 1-WL sees one graph.
func CSL() *Dataset {
	const n, copies = 41, 15
	random := rand.New(rand.NewPCG(n, copies))
	var (
		graphs  []graph.Input
		classes []float64
	)
	for class, skip := range []int{2, 3, 4, 5, 6, 9, 11, 12, 13, 16} {
		for range copies {
			g, name := graph.Input{Nodes: n}, random.Perm(n)
			for v := range n {
				g.Edges = append(g.Edges, [2]int{name[v], name[(v+1)%n]}, [2]int{name[v], name[(v+skip)%n]})
			}
			graphs, classes = append(graphs, g), append(classes, float64(class))
		}
	}
	return classified(graphs, classes)
}

// The sizes of [Synthie].
const (
	partNodes, parts = 10, 10
	synthieDim       = 15
)

// Synthie follows the recipe of §3.2.5 of Morris's thesis: 400 graphs in four
// classes, which only structure and attributes together can tell apart.
//
// Two random graphs G(10, 0.2) each give 200 variants, with a quarter of their
// edges added or deleted. A graph joins ten variants, 80% of them from one family.
// The vertices of one family draw their attributes from a set A and those of the
// other from a set B, or the other way round. Each set is a mixture of two
// Gaussians around corners of a cube in 15 dimensions.
func Synthie(seed uint64) *Dataset {
	random := rand.New(rand.NewPCG(seed, 0))
	families := [2][][][2]int{variants(random), variants(random)}
	var sets [2][][]float64
	for s := range sets {
		for range 2 {
			corner := make([]float64, synthieDim)
			for d := range corner {
				corner[d] = float64(2*random.IntN(2) - 1)
			}
			for range 15 {
				x := slices.Clone(corner)
				for d := range x {
					x[d] += random.NormFloat64()
				}
				sets[s] = append(sets[s], x)
			}
		}
	}
	graphs, classes := make([]graph.Input, 400), make([]float64, 400)
	for i := range graphs {
		class, g := i/100, &graphs[i]
		classes[i] = float64(class)
		for range parts {
			family := class / 2
			if random.Float64() < 0.2 {
				family = 1 - family
			}
			for _, e := range families[family][random.IntN(200)] {
				g.Edges = append(g.Edges, [2]int{g.Nodes + e[0], g.Nodes + e[1]})
			}
			if g.Nodes > 0 {
				g.Edges = append(g.Edges, [2]int{random.IntN(g.Nodes), g.Nodes + random.IntN(partNodes)})
			}
			for set := sets[family^class%2]; len(g.NodeAttributes) < g.Nodes+partNodes; {
				g.NodeAttributes = append(g.NodeAttributes, set[random.IntN(len(set))])
			}
			g.Nodes += partNodes
		}
	}
	return classified(graphs, classes)
}

// variants returns the edges of 200 variants of one random graph.
func variants(random *rand.Rand) [][][2]int {
	var edges, others [][2]int
	for v := range partNodes {
		for u := range v {
			if random.Float64() < 0.2 {
				edges = append(edges, [2]int{u, v})
			} else {
				others = append(others, [2]int{u, v})
			}
		}
	}
	all := make([][][2]int, 200)
	for i := range all {
		all[i] = slices.Clone(edges)
		for _, other := range random.Perm(len(others))[:min(len(others), (len(edges)+2)/4)] {
			if random.IntN(2) == 0 {
				all[i] = append(all[i], others[other])
			} else {
				gone := random.IntN(len(all[i]))
				all[i] = slices.Delete(all[i], gone, gone+1)
			}
		}
	}
	return all
}
