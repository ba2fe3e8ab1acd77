package graph

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"lemango/gonative/run"
)

// WithRadiusEdges returns undirected graphs with an edge between any two vertices at
// most cutoff apart, and no others. An edge's one attribute is its length. The
// given vertex attributes are the coordinates, and are left out of the result,
// which shares the rest with c.
//
// Vertices are sorted into cells of that width along their first three coordinates,
// so only those in neighbouring cells are compared.
func (c *Collection) WithRadiusEdges(ctx context.Context, coordinates []int, cutoff float64) (*Collection, error) {
	if err := c.checkCoordinates(coordinates); err != nil {
		return nil, err
	}
	if !(cutoff > 0 && cutoff <= math.MaxFloat64) {
		return nil, fmt.Errorf("cutoff must be a positive, finite distance, not %v", cutoff)
	}
	found := make([][]nearPair, c.Len())
	room := run.NewLedger(ctx, 6, "joining the close vertices", "lower the cutoff")
	err := EachNumber(ctx, c.Len(), func() func(int) error {
		g := grid{coordinates: coordinates, cutoff: cutoff}
		return func(i int) (err error) {
			nodes, _ := c.Size(i)
			found[i], err = g.pairs(ctx, c.NodeAttributes.slice(c.NodeStart[i], c.NodeStart[i+1]), nodes, room)
			return err
		}
	})
	if err != nil {
		return nil, err
	}
	joined := &Collection{
		NodeStart: c.NodeStart, EdgeStart: []int64{0}, NodeLabels: c.NodeLabels, Descriptors: c.Descriptors,
		NodeAttributes: c.NodeAttributes.without(coordinates), EdgeAttributes: Attributes{Dim: 1},
		Origin: c.Origin.With(RadiusChoice, fmt.Sprint(cutoff)),
	}
	for _, pairs := range found {
		for _, p := range pairs {
			joined.From, joined.To = append(joined.From, p.u), append(joined.To, p.v)
			joined.EdgeAttributes.Data = append(joined.EdgeAttributes.Data, p.length)
		}
		joined.EdgeStart = append(joined.EdgeStart, int64(len(joined.From)))
	}
	return joined, nil
}

func (c *Collection) checkCoordinates(coordinates []int) error {
	if err := c.Validate(); err != nil {
		return err
	}
	if len(coordinates) == 0 || slices.Min(coordinates) < 0 {
		return fmt.Errorf("%v are no vertex attributes", coordinates)
	}
	for i := range c.Len() {
		own := c.NodeAttributes.slice(c.NodeStart[i], c.NodeStart[i+1])
		if nodes, _ := c.Size(i); nodes > 0 && present(own).Dim <= slices.Max(coordinates) {
			return fmt.Errorf("graph %d has %d vertex attributes, but the coordinates are numbers %v", i, present(own).Dim, coordinates)
		}
	}
	return nil
}

// without returns all but some columns.
func (a Attributes) without(columns []int) Attributes {
	var kept Attributes
	for column := range a.Dim {
		if !slices.Contains(columns, column) {
			kept.Dim++
		}
	}
	for i := 0; kept.Dim > 0 && i < len(a.Data); i++ {
		if !slices.Contains(columns, i%a.Dim) {
			kept.Data = append(kept.Data, a.Data[i])
		}
	}
	return kept
}

type nearPair struct {
	u, v   int32
	length float64
}

type cell [3]int64

// grid finds the close pairs of one graph after another.
type grid struct {
	coordinates []int
	cutoff      float64

	cells   []cell // by vertex
	members map[cell][]int32
	found   []nearPair
}

// fewVertices is the number up to which one cell is quicker than many.
const fewVertices = 64

func (g *grid) pairs(ctx context.Context, points Attributes, n int, room run.Ledger) ([]nearPair, error) {
	axes := min(len(g.coordinates), len(cell{}))
	if n <= fewVertices {
		axes = 0
	}
	g.members, g.found = map[cell][]int32{}, g.found[:0]
	for v := range run.Zeros(&g.cells, n) {
		for axis := range axes {
			// Cells are a little wider, and end far out, so that rounding cannot put close points two apart.
			place := points.Row(v)[g.coordinates[axis]] / g.cutoff / 1.001
			g.cells[v][axis] = int64(math.Floor(max(-1e12, min(place, 1e12))))
		}
		g.members[g.cells[v]] = append(g.members[g.cells[v]], int32(v))
	}
	around := int(math.Pow(3, float64(axes)))
	for u := range int32(n) {
		before := len(g.found)
		for step := range around {
			near := g.cells[u]
			for axis, rest := 0, step; axis < axes; axis, rest = axis+1, rest/3 {
				near[axis] += int64(rest%3 - 1)
			}
			for _, v := range g.members[near] {
				g.join(points, u, v)
			}
		}
		slices.SortFunc(g.found[before:], func(a, b nearPair) int { return int(a.v - b.v) })
		if err := cmp.Or(room.Add(16*(len(g.found)-before)), ctx.Err()); err != nil {
			return nil, err
		}
	}
	return slices.Clone(g.found), nil
}

func (g *grid) join(points Attributes, u, v int32) {
	if u >= v {
		return
	}
	var squares float64
	for _, column := range g.coordinates {
		step := points.Row(int(u))[column] - points.Row(int(v))[column]
		squares += step * step
	}
	if length := math.Sqrt(squares); length <= g.cutoff {
		g.found = append(g.found, nearPair{u, v, length})
	}
}
