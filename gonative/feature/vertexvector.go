package feature

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/color"
	"lemango/gonative/graph"
	"lemango/gonative/internal/algorithm"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// VertexVectors gives each vertex a vector, for [MeanEmbedding] and [SlicedWasserstein].
//
// In round 0 it has the standardised attributes; a one-hot column for the label, if
// the vertex has one, hashed into 4,096 columns; and with Structure these seven:
// log(1 + degree); the mean, deviation, least and greatest of that over the
// neighbours, or zeros; the clustering coefficient; and log(1 + triangles). Each of
// Rounds rounds appends the last round's vector, averaged half and half with the
// mean of the neighbours'. An isolated vertex repeats its own. Edges have no labels
// or directions here.
type VertexVectors struct {
	Rounds     int    `json:"n_iter"`
	Structure  bool   `json:"structure"`
	Attributes bool   `json:"attributes"` // use them if the graphs have them
	Seed       uint64 `json:"random_state"`

	Nodes graph.Standard `json:"fitted_nodes,omitzero"`
}

const (
	labelColumns     = 1 << 12
	structureColumns = 7
	// blockColumns is the number of columns that are propagated at a time.
	blockColumns = 32
)

func (m *VertexVectors) check() error {
	return errors.Join(check.Within("n_iter", m.Rounds, 0, 1000), m.Nodes.Check())
}

func (m *VertexVectors) standardize(src *graph.Source) {
	m.Nodes = graph.Standard{}
	if m.Attributes {
		m.Nodes = graph.Standardize(src.NodeAttributes)
	}
}

// Need implements [Needer].
func (m *VertexVectors) Need(needs *graph.Needs) {
	needs.EdgeLabels, needs.NodeAttributes = false, m.Nodes.Dim()
}

// cost is that of projecting onto so many directions.
func (m *VertexVectors) cost(g *graph.Graph, directions int) Cost {
	n, reals := float64(g.N), float64(m.Nodes.Dim()+structureColumns)
	return Cost{
		Work:   n * float64(directions) * float64(m.Rounds+1),
		Bytes:  n*(8*float64(directions)+16*reals+20*blockColumns) + 4*(reals+min(n, labelColumns))*float64(directions)*float64(m.Rounds+1),
		Advice: "ask for fewer features or projections",
	}
}

// vectorBlock is some columns of one round's vectors.
type vectorBlock struct {
	round   int
	columns []int // their numbers: labels first, then attributes, then structure
	values  graph.Attributes
}

// vectorSource computes the vectors of one graph after another. It serves one goroutine.
type vectorSource struct {
	*VertexVectors
	triangles                    algorithm.Triangles
	attributes, degrees, corners []float64
	structure, now, next         []float64
	columns, labels              []int
}

// eachBlock visits all columns that are not zero throughout g. They come in an order
// that does not depend on the vertices' numbers, so that rounding does not either.
func (s *vectorSource) eachBlock(ctx context.Context, g *graph.Graph, visit func(vectorBlock)) error {
	if err := s.load(ctx, g); err != nil {
		return err
	}
	for columns := range slices.Chunk(s.columns, blockColumns) {
		now := graph.Attributes{Dim: len(columns), Data: run.Resize(&s.now, g.N*len(columns))}
		next := graph.Attributes{Dim: len(columns), Data: run.Resize(&s.next, g.N*len(columns))}
		for v := range g.N {
			for c, column := range columns {
				now.Row(v)[c] = s.start(v, column)
			}
		}
		for round := 0; round <= s.Rounds && ctx.Err() == nil; round++ {
			if round > 0 {
				smooth(g, now, next)
				now, next = next, now
			}
			visit(vectorBlock{round, columns, now})
		}
	}
	return ctx.Err()
}

func (s *vectorSource) load(ctx context.Context, g *graph.Graph) error {
	s.attributes, s.columns = s.Nodes.Apply(s.attributes[:0], g.NodeAttributes), s.columns[:0]
	for v := range run.Resize(&s.labels, g.N) {
		s.labels[v] = -1
		if g.Labels[v] != graph.NoLabel {
			s.labels[v] = int(g.Labels[v] % labelColumns)
			s.columns = append(s.columns, s.labels[v])
		}
	}
	slices.Sort(s.columns)
	s.columns = slices.Compact(s.columns)
	reals := s.Nodes.Dim()
	if s.Structure {
		reals += structureColumns
	}
	for column := range reals {
		s.columns = append(s.columns, labelColumns+column)
	}
	if !s.Structure {
		return nil
	}
	return s.measure(ctx, g)
}

// start returns a column of a vertex in round 0.
func (s *vectorSource) start(v, column int) float64 {
	place, dim := column-labelColumns, s.Nodes.Dim()
	switch {
	case place >= dim:
		return s.structure[v*structureColumns+place-dim]
	case place >= 0:
		return s.attributes[v*dim+place]
	case s.labels[v] == column:
		return 1
	}
	return 0
}

// measure computes the columns of the structure.
func (s *vectorSource) measure(ctx context.Context, g *graph.Graph) error {
	triangles, degrees := run.Zeros(&s.corners, g.N), run.Resize(&s.degrees, g.N)
	if err := s.triangles.PerVertex(ctx, g, triangles); err != nil {
		return err
	}
	for v := range degrees {
		degrees[v] = math.Log1p(float64(g.Degree(v)))
	}
	s.structure = s.structure[:0]
	for v, own := range degrees {
		d := float64(g.Degree(v))
		var sum, squares, least, greatest float64
		for i, w := range g.Neighbors(v) {
			if i == 0 || degrees[w] < least {
				least = degrees[w]
			}
			sum, greatest = sum+degrees[w], max(greatest, degrees[w])
		}
		mean := min(max(sum/max(1, d), least), greatest) // exact where all are equal
		for _, w := range g.Neighbors(v) {
			squares += (degrees[w] - mean) * (degrees[w] - mean)
		}
		clustering := triangles[v] / max(1, d*(d-1)/2)
		s.structure = append(s.structure, own, mean, math.Sqrt(squares/max(1, d)), least, greatest, clustering, math.Log1p(triangles[v]))
	}
	return nil
}

// smooth sets each row of next to the mean of its row of now and of the mean of its neighbours' rows.
func smooth(g *graph.Graph, now, next graph.Attributes) {
	for v := range g.N {
		row := next.Row(v)
		if g.Degree(v) == 0 {
			copy(row, now.Row(v))
			continue
		}
		floats.ScaleTo(row, 0.5, now.Row(v))
		for _, w := range g.Neighbors(v) {
			floats.AddScaled(row, 0.5/float64(g.Degree(v)), now.Row(int(w)))
		}
	}
}

// projector multiplies vertex vectors by directions whose entries are standard normal, times a factor.
type projector struct {
	vectorSource
	directions int
	factor     float64

	drawn         map[[2]int][]float32 // by round and column: its entry in each direction
	left, right   []float32
	projectedData []float32
}

func newProjector(m *VertexVectors, directions int, factor float64) *projector {
	return &projector{vectorSource: vectorSource{VertexVectors: m}, directions: directions, factor: factor, drawn: map[[2]int][]float32{}}
}

func (p *projector) entries(round, column int) []float32 {
	row, ok := p.drawn[[2]int{round, column}]
	if !ok {
		row = make([]float32, p.directions)
		seed := color.Join(color.Join(p.Seed, uint64(round)), uint64(column))
		for j := range row {
			row[j] = float32(p.factor * color.Normal(color.Join(seed, uint64(j))))
		}
		p.drawn[[2]int{round, column}] = row
	}
	return row
}

// project returns a row per vertex and a column per direction, which the next call overwrites.
func (p *projector) project(ctx context.Context, g *graph.Graph) (simd.Matrix, error) {
	projected := simd.NewMatrix(run.Zeros(&p.projectedData, g.N*p.directions), g.N, p.directions)
	err := p.eachBlock(ctx, g, func(b vectorBlock) {
		for i := range run.Resize(&p.left, len(b.values.Data)) {
			p.left[i] = float32(b.values.Data[i])
		}
		p.right = p.right[:0]
		for _, column := range b.columns {
			p.right = append(p.right, p.entries(b.round, column)...)
		}
		simd.MulAdd(projected, simd.NewMatrix(p.left, g.N, len(b.columns)), simd.NewMatrix(p.right, len(b.columns), p.directions))
	})
	if err == nil && slices.ContainsFunc(p.attributes, func(x float64) bool { return !(math.Abs(x*p.factor) < 1e30) }) {
		err = errors.New("its attributes are too far from those in fit")
	}
	return projected, err
}
