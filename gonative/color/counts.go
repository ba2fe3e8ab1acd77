package color

// Counts is a batch of one graph's features: what feature maps hand to the
// matrix code. A colour occurs in at most one of a graph's batches.
type Counts struct {
	Keys   []uint64
	Values []float64 // one count per key; a filtration gives a histogram per key

	// Weights says how many identical features each key stands for. It is empty
	// if all stand for one, and otherwise the same for a key in every graph.
	Weights []uint16

	// Divisor, unless it is 0, divides the values wherever they are multiplied.
	// A minimum is taken of the values as they are.
	Divisor float64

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

// Factor returns what multiplies the values, given the Divisor.
func (c *Counts) Factor() float64 {
	if c.Divisor == 0 {
		return 1
	}
	return 1 / c.Divisor
}

// Reset removes all keys, and keeps their memory.
func (c *Counts) Reset() { c.Keys, c.Values, c.Weights = c.Keys[:0], c.Values[:0], c.Weights[:0] }

// Append adds a key with its count and weight.
func (c *Counts) Append(key uint64, count float64, weight uint16) {
	c.Keys, c.Values, c.Weights = append(c.Keys, key), append(c.Values, count), append(c.Weights, weight)
}
