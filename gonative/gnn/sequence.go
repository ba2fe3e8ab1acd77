package gnn

import (
	"math"

	"lemango/gonative/internal/tape"
)

// These steps work along a sequence of rows, as DGCNN and PATCHY-SAN make of a graph.

// minSequence is the shortest sequence that their convolutions fit.
const minSequence = 10

// convolution is a dense layer with ReLU over each window of consecutive rows.
type convolution struct {
	dense
	window int
}

func (n *network) convolution(name string, window, inputs, outputs int) convolution {
	return convolution{n.dense(name, window*inputs, outputs, math.Sqrt2), window}
}

func (c convolution) windows(rows int) int { return rows - c.window + 1 }

// flat returns the outputs of all windows as one row.
func (c convolution) flat(p *pass, x *tape.Value) *tape.Value {
	count := c.windows(x.Rows)
	rows := p.Ints(count * c.window)[:0]
	for first := range count {
		rows = append(rows, p.UpTo(x.Rows)[first:][:c.window]...)
	}
	repeated := p.Sum(len(rows), x.Cols, p.Gather(x, p.Singles(rows)))
	y := c.apply(p, tape.ReLU, p.Sum(count, c.window*x.Cols, p.Plus(repeated)))
	return p.Sum(1, y.Rows*y.Cols, p.Plus(y))
}

// maxOfPairs returns the larger of the rows 2i and 2i+1, entry by entry, as a + ReLU(b − a).
func (p *pass) maxOfPairs(x *tape.Value) *tape.Value {
	even, odd := p.Ints(x.Rows/2), p.Ints(x.Rows/2)
	for i := range even {
		even[i], odd[i] = int32(2*i), int32(2*i+1)
	}
	excess := p.Apply(tape.ReLU, len(even), x.Cols, p.Gather(x, p.Singles(odd)), p.GatherScaled(x, p.Singles(even), -1))
	return p.Sum(len(even), x.Cols, p.Gather(x, p.Singles(even)), p.Plus(excess))
}
