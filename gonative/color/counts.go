package color

// Counts is a batch of one graph's features: what feature maps hand to the
// matrix code. A colour occurs in at most one of a graph's batches.
type Counts struct {
	Keys   []uint64
	Values []float64 // one count per key; a filtration gives a histogram per key

	// Weights says how many identical features each key stands for. It is empty
	// if all stand for one, and otherwise the same for a key in every graph.
	Weights []uint16

	// Round is the least number of refinement rounds with which the batch is counted.
	Round int
}

// Weight returns the number of features that key i stands for.
func (c *Counts) Weight(i int) uint16 {
	if len(c.Weights) == 0 {
		return 1
	}
	return c.Weights[i]
}
