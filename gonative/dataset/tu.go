// Package dataset reads and generates collections of graphs.
package dataset

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/klauspost/compress/flate"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// Dataset is a collection with what is to be predicted.
type Dataset struct {
	Graphs *graph.Collection
	// Targets has a row per graph, or no columns if there is nothing to predict.
	Targets graph.Attributes
	// Classes reports whether the targets are whole-number labels.
	Classes bool
}

// LoadTU reads a dataset in the TUDataset format from a folder or a zip file.
// See [ReadTU].
func LoadTU(ctx context.Context, path string, directed bool) (*Dataset, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	fsys := os.DirFS(path)
	if !info.IsDir() {
		archive, err := zip.OpenReader(path)
		if run.StatusOf(err) == run.BadInput {
			err = fmt.Errorf("%s is neither a folder nor a whole zip file (%w); give the dataset's folder or zip", path, err)
		}
		if err != nil {
			return nil, err
		}
		defer archive.Close()
		archive.RegisterDecompressor(zip.Deflate, flate.NewReader) // twice as fast as the standard one
		fsys = archive
	}
	d, err := ReadTU(ctx, fsys, directed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

// ReadTU reads the TU dataset in fsys, at any depth. The targets are its graph
// labels, or else its graph attributes. Several label columns make a tuple.
//
// A row that is repeated is one arc. Unless directed is set, or NAME_extras.json
// says so, an arc without its opposite is an undirected edge, as are two opposite
// arcs with equal data. If opposite rows carry different data, their graph keeps
// every edge as two arcs.
func ReadTU(ctx context.Context, fsys fs.FS, directed bool) (*Dataset, error) {
	f, err := readTUFiles(ctx, fsys)
	if err != nil {
		return nil, err
	}
	if slices.Contains(f.extras.Unused, "graph_labels.txt") {
		f.graphLabels = nil
	}
	if slices.Contains(f.extras.Unused, "graph_attributes.txt") {
		f.graphAttributes = nil
	}
	targets := cmp.Or(f.graphLabels, f.graphAttributes)
	n, err := f.countGraphs(ctx, targets)
	if err == nil {
		err = f.checkSizes(n, targets)
	}
	if err == nil {
		err = f.checkNumbering(n)
	}
	if err != nil {
		return nil, err
	}
	c := &graph.Collection{Directed: f.directions(n, directed)}
	var nodes []int32
	c.NodeStart, nodes = sortByGraph(n, f.indicator.rows, func(v int) int64 { return f.indicator.data[v] })
	edges, err := f.joinRows(ctx, c, nodes)
	if err != nil {
		return nil, err
	}
	var nodeErr, edgeErr error
	c.NodeLabels, nodeErr = pickLabels(f.nodeLabels, nodes, f.extras.NodeLabels)
	c.EdgeLabels, edgeErr = pickLabels(f.edgeLabels, edges, f.extras.EdgeLabels)
	c.NodeAttributes, c.EdgeAttributes = pick(f.nodeAttributes, nodes), pick(f.edgeAttributes, edges)
	c.Weights = pick(f.weights, edges).Data

	d := &Dataset{Graphs: c}
	if targets != nil {
		d.Targets = graph.Attributes{Dim: targets.width, Data: targets.data}
		d.Classes = f.graphLabels != nil && !slices.ContainsFunc(targets.data, func(y float64) bool {
			return y != math.Trunc(y) || math.Abs(y) >= 1<<53
		})
	}
	return d, cmp.Or(nodeErr, edgeErr, c.Validate())
}

// countGraphs returns the number of graphs. One that the indicator skips has no
// vertices. So may the last ones, but surplus targets are as likely a mistake,
// and count only if some other graph is empty too.
func (f *tuFiles) countGraphs(ctx context.Context, targets *table[float64]) (int, error) {
	if f.indicator.width > 1 {
		return 0, f.indicator.errorf(0, "a line must hold one graph number")
	}
	var last int64
	for v, number := range f.indicator.data {
		if number < 1 {
			return 0, f.indicator.errorf(v, "graphs are numbered from 1, not %d", number)
		}
		if targets != nil && number > int64(targets.rows) {
			return 0, targets.errorf(targets.rows, "the file has %d rows, too few for %v", targets.rows, f.indicator.errorf(v, "graph %d", number))
		}
		last = max(last, number)
	}
	n := max(int(last), f.extras.Graphs)
	if err := run.Reserve(ctx, 64*float64(n), fmt.Sprintf("%s, with %d graphs,", f.indicator.name, n), "number the graphs from 1 without gaps"); err != nil {
		return 0, err
	}
	present := make([]bool, last)
	for _, number := range f.indicator.data {
		present[number-1] = true
	}
	if targets != nil && f.extras.Graphs == 0 && slices.Contains(present, false) {
		return targets.rows, nil
	}
	return n, nil
}

func (f *tuFiles) checkSizes(graphs int, targets *table[float64]) error {
	nodes, edges := f.indicator, f.edges
	switch {
	case edges.rows > 0 && edges.width != 2:
		return edges.errorf(0, "a line must hold two vertex numbers, not %d", edges.width)
	case f.weights != nil && f.weights.width > 1:
		return f.weights.errorf(0, "a line must hold one weight")
	case max(nodes.rows, edges.rows) > math.MaxInt32:
		return fmt.Errorf("%w: a dataset may have %d vertices and as many edges; split it", run.ErrTooLarge, math.MaxInt32)
	}
	for i, v := range edges.data {
		if v < 1 || v > int64(nodes.rows) {
			return edges.errorf(i/2, "there is no vertex %d; %s has the vertices 1 to %d", v, nodes.name, nodes.rows)
		}
		if i%2 == 1 && nodes.data[v-1] != nodes.data[edges.data[i-1]-1] {
			return edges.errorf(i/2, "the edge joins graphs %d and %d", nodes.data[edges.data[i-1]-1], nodes.data[v-1])
		}
	}
	err := targets.expect(graphs, "graphs", nodes.name)
	if err != nil && targets.rows > graphs {
		err = fmt.Errorf(`%w; if the last graphs have no vertices, put {"graphs": %d} in NAME_extras.json`, err, targets.rows)
	}
	return cmp.Or(
		f.nodeLabels.expect(nodes.rows, "vertices", nodes.name), f.nodeAttributes.expect(nodes.rows, "vertices", nodes.name),
		f.edgeLabels.expect(edges.rows, "edges", edges.name), f.edgeAttributes.expect(edges.rows, "edges", edges.name),
		f.weights.expect(edges.rows, "edges", edges.name), err)
}

// checkNumbering refuses vertex numbers that start again in each graph. They
// lead checkSizes to an edge between graphs, unless the first graph is the
// largest: then it gets all the edges, and the others none.
func (f *tuFiles) checkNumbering(graphs int) error {
	owner := f.indicator.data
	elsewhere := func(v int64) bool { return owner[v-1] != owner[0] }
	if f.extras.Graphs > 0 || f.edges.rows == 0 || slices.ContainsFunc(f.edges.data, elsewhere) {
		return nil
	}
	sizes, bare := make([]int, graphs+1), 0
	for _, number := range owner {
		sizes[number]++
		if sizes[number] == 2 && number != owner[0] {
			bare++
		}
	}
	seen := map[[2]int64]bool{}
	for row := range f.edges.rows {
		seen[[2]int64(f.edges.row(row))] = true
	}
	if bare == 0 || bare == 1 && len(seen) == f.edges.rows {
		return nil
	}
	return fmt.Errorf(`%s: every edge lies in the first graph, as if vertex numbers restart in each graph; they must count the lines of %s. `+
		`If the other graphs really have no edges, put {"graphs": %d} in NAME_extras.json`, f.edges.name, f.indicator.name, graphs)
}

// directions returns whether each graph's rows are arcs.
func (f *tuFiles) directions(graphs int, directed bool) []bool {
	arcs := slices.Repeat([]bool{directed || f.extras.Directed}, graphs)
	for _, number := range f.extras.Undirected {
		if number >= 1 && number <= graphs {
			arcs[number-1] = directed
		}
	}
	return arcs
}

// sortByGraph orders rows by the numbers, from 1, of their graphs.
func sortByGraph(graphs, rows int, number func(row int) int64) (start []int64, order []int32) {
	start, order = make([]int64, graphs+2), make([]int32, rows)
	for row := range rows {
		start[number(row)+1]++
	}
	for i := 1; i < len(start); i++ {
		start[i] += start[i-1]
	}
	for row := range rows {
		order[start[number(row)]] = int32(row)
		start[number(row)]++
	}
	return start[:graphs+1], order
}

// joinRows fills in the edges of c, and returns the row that each takes its data
// from. The graphs that c marks as directed have an arc per row.
func (f *tuFiles) joinRows(ctx context.Context, c *graph.Collection, nodes []int32) ([]int32, error) {
	local := make([]int32, len(nodes))
	for p, v := range nodes {
		local[v] = int32(int64(p) - c.NodeStart[f.indicator.data[v]-1])
	}
	start, rows := sortByGraph(c.Len(), f.edges.rows, func(e int) int64 { return f.indicator.data[f.edges.data[2*e]-1] })
	same := func(a, b int32) bool {
		return equalRows(f.edgeLabels, a, b) && equalRows(f.edgeAttributes, a, b) && equalRows(f.weights, a, b)
	}
	var joiner rowJoiner
	sources := make([]int32, 0, len(rows)/2)
	c.From, c.To = make([]int32, 0, cap(sources)), make([]int32, 0, cap(sources))
	c.EdgeStart = append(make([]int64, 0, c.Len()+1), 0)
	for i := range c.Len() {
		joiner.reset()
		directed := c.Directed[i]
		for n, row := range rows[start[i]:start[i+1]] {
			if n%4096 == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			ends := f.edges.row(int(row))
			pair, side := joiner.pair(local[ends[0]-1], local[ends[1]-1])
			switch own, opposite := pair.rows[side], pair.rows[1-side]; {
			case own >= 0 && !same(own, row):
				return nil, f.edges.errorf(int(row), "the edge is repeated with other data than it had at %v. If its attribute is a time, %s",
					f.edges.errorf(int(own), "keep one"), temporal)
			case own < 0:
				pair.rows[side] = row
				c.Directed[i] = c.Directed[i] || opposite >= 0 && !same(opposite, row)
			}
		}
		for _, p := range joiner.pairs {
			c.From, c.To, sources = append(c.From, p.u), append(c.To, p.v), append(sources, p.rows[0])
			if back := p.rows[1]; c.Directed[i] && p.u != p.v && (back >= 0 || !directed) {
				if back < 0 {
					back = p.rows[0]
				}
				c.From, c.To, sources = append(c.From, p.v), append(c.To, p.u), append(sources, back)
			}
		}
		c.EdgeStart = append(c.EdgeStart, int64(len(sources)))
	}
	return sources, nil
}

// rowJoiner finds the pairs of vertices that one graph's rows join.
type rowJoiner struct {
	table color.Table
	pairs []joinedPair
}

// joinedPair has the rows from u to v and back, or -1. The first row runs from u.
type joinedPair struct {
	u, v int32
	rows [2]int32
}

func (j *rowJoiner) reset() {
	j.table.Reset()
	j.pairs = j.pairs[:0]
}

func (j *rowJoiner) pair(u, v int32) (p *joinedPair, side int) {
	id := j.table.ID(color.Mix(uint64(min(u, v))<<32 | uint64(max(u, v))))
	if id == len(j.pairs) {
		j.pairs = append(j.pairs, joinedPair{u, v, [2]int32{-1, -1}})
	}
	if p = &j.pairs[id]; p.u != u {
		side = 1
	}
	return p, side
}

func equalRows[T int64 | float64](t *table[T], a, b int32) bool {
	return t == nil || slices.Equal(t.row(int(a)), t.row(int(b)))
}

func pick(t *table[float64], rows []int32) graph.Attributes {
	if t == nil {
		return graph.Attributes{}
	}
	data := run.Make[float64](len(rows) * t.width)[:0]
	for _, row := range rows {
		data = append(data, t.row(int(row))...)
	}
	return graph.Attributes{Dim: t.width, Data: data}
}

// pickLabels packs the given rows. With values, the file holds indices into them.
func pickLabels(t *table[int64], rows []int32, values []graph.Label) (graph.Labels, error) {
	if t == nil {
		return graph.Labels{}, nil
	}
	l := graph.Labels{Values: values, Codes: make([]int32, len(rows))}
	var known color.Table
	for i, row := range rows {
		numbers := t.row(int(row))
		if values != nil {
			if len(numbers) != 1 || numbers[0] < -1 || numbers[0] >= int64(len(values)) {
				return l, t.errorf(int(row), "NAME_extras.json lists no such label")
			}
			l.Codes[i] = int32(numbers[0])
			continue
		}
		var key uint64
		for _, x := range numbers {
			key = color.Mix(key ^ uint64(x))
		}
		code := known.Find(key)
		if code < 0 {
			code, l.Values = known.ID(key), append(l.Values, labelOf(numbers))
		}
		l.Codes[i] = int32(code)
	}
	return l, nil
}

func labelOf(numbers []int64) graph.Label {
	parts := make([]graph.Label, len(numbers))
	for i, x := range numbers {
		parts[i] = graph.Int(x)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return graph.Tuple(parts...)
}
