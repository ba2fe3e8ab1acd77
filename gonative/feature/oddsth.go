package feature

import (
	"cmp"
	"context"
	"math"
	"slices"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/run"
)

func init() { Register("OddSth", NewOddSth) }

// NewOddSth returns the kernel with its default parameters.
func NewOddSth() *OddSth { return &OddSth{Depth: new(3), Decay: 1} }

// OddSth is the ODD-STh kernel of Da San Martino, Navarin and Sperduti (2012).
// The shortest paths of up to Depth arcs from a vertex form a DAG, and each vertex
// u of each such DAG is counted by the tree that unfolds below it,
//
//	T(u) = (label of u, {{(label of uw, T(w)) : w a child of u}}),
//
// with the weight Decay^(|T|/2). The paper orders the children to compare them,
// which comes to the same as this multiset, and has no edge labels. The time is
// the sum of the DAGs' sizes.
type OddSth struct {
	Depth *int    `json:"depth"` // nil sets no limit
	Decay float64 `json:"decay"`
}

func (m *OddSth) depth() int {
	if m.Depth == nil {
		return graph.MaxSize
	}
	return *m.Depth
}

// Check implements [Map].
func (m *OddSth) Check() error {
	return cmp.Or(check.Within("depth", m.depth(), 0, graph.MaxSize), check.Positive("decay", m.Decay))
}

// Cost implements [Coster].
func (m *OddSth) Cost(g *graph.Graph) (Cost, error) {
	work := algorithm.SumOverDiscs(g, m.depth(), (*algorithm.Twins).Find, func(vertices, arcs float64) float64 { return 10*vertices + 2*arcs })
	return Cost{Work: work, Advice: "lower depth, or use WeisfeilerLeman"}.Limited("OddSth")
}

// Counter implements [Map].
func (m *OddSth) Counter() Counter {
	var (
		dag   algorithm.Search
		twins algorithm.Twins
		trees []uint64
		sizes []float64
	)
	depth, logWeight := m.depth(), math.Log(m.Decay)/2
	return tally.Trusted(func(_ context.Context, g *graph.Graph, t *tally.Sheet) error {
		findTwins(&twins, g, t)
		run.Resize(&trees, g.N)
		run.Resize(&sizes, g.N)
		onward := g.Onward()
		for root := 0; root < g.N && t.Err() == nil; root++ {
			if twins.Size[root] == 0 {
				continue
			}
			dag.From(g, root, depth)
			for _, u := range slices.Backward(dag.Order) {
				children, size, below := uint64(0), 1.0, dag.Depth[u]+1
				for a := onward.Start[u]; int(below) <= depth && a < onward.Start[u+1]; a++ {
					if w := onward.Head[a]; dag.Depth[w] == below {
						children += onward.Label(a) * trees[w]
						size += sizes[w]
					}
				}
				trees[u], sizes[u] = color.Join(g.Labels[u], children), size
				count := twins.Size[root]
				if logWeight != 0 {
					count *= math.Exp(logWeight * size)
				}
				if count > 0 {
					t.Add(trees[u], count, u)
				}
			}
		}
		return t.Err()
	})
}
