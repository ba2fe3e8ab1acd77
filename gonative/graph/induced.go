package graph

// Induced returns a subgraph of each of the graphs at these indices: that of the
// vertices which keep accepts, given their number in the whole collection. It also
// returns, for each of those vertices, the number that it had within its graph.
//
// Under the labelling [Degrees], the vertices show the given degrees rather than
// those that they have in the subgraphs.
func (c *Collection) Induced(indices []int, keep func(vertex int64) bool, degrees []int32) (*Collection, []int32) {
	sub := &Collection{NodeStart: []int64{0}, EdgeStart: []int64{0}}
	var (
		graphs, vertices, edges []int64 // those that stay
		origins, renumbered     []int32
	)
	for _, i := range indices {
		renumbered = renumbered[:0]
		first := len(vertices)
		for v := c.NodeStart[i]; v < c.NodeStart[i+1]; v++ {
			number := int32(-1)
			if keep(v) {
				number = int32(len(vertices) - first)
				vertices, origins = append(vertices, v), append(origins, int32(v-c.NodeStart[i]))
			}
			renumbered = append(renumbered, number)
		}
		for e := c.EdgeStart[i]; e < c.EdgeStart[i+1]; e++ {
			if u, v := renumbered[c.From[e]], renumbered[c.To[e]]; u >= 0 && v >= 0 {
				edges, sub.From, sub.To = append(edges, e), append(sub.From, u), append(sub.To, v)
			}
		}
		graphs = append(graphs, int64(i))
		sub.NodeStart, sub.EdgeStart = append(sub.NodeStart, int64(len(vertices))), append(sub.EdgeStart, int64(len(edges)))
	}
	sub.Directed, sub.Descriptors = pick(c.Directed, 1, graphs), c.Descriptors.pick(graphs)
	sub.NodeLabels, sub.NodeAttributes, sub.degrees = c.NodeLabels.pick(vertices), c.NodeAttributes.pick(vertices), pick(degrees, 1, vertices)
	sub.EdgeLabels, sub.EdgeAttributes, sub.Weights = c.EdgeLabels.pick(edges), c.EdgeAttributes.pick(edges), pick(c.Weights, 1, edges)
	return sub, origins
}

// pick returns some rows of optional data.
func pick[T any](data []T, width int, rows []int64) []T {
	if len(data) == 0 {
		return nil
	}
	picked := make([]T, 0, len(rows)*width)
	for _, row := range rows {
		picked = append(picked, data[row*int64(width):][:width]...)
	}
	return picked
}

func (a Attributes) pick(rows []int64) Attributes {
	return Attributes{a.Dim, pick(a.Data, a.Dim, rows)}
}

func (l Labels) pick(rows []int64) Labels {
	l.Codes = pick(l.Codes, 1, rows)
	return l
}
