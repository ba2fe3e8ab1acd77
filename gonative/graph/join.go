package graph

import (
	"fmt"
	"math"
	"slices"
)

// Slice returns a copy of the graphs lo to hi-1. Like slicing, it panics if they are out of range.
func (c *Collection) Slice(lo, hi int) *Collection {
	b := newBuilder(c)
	b.add(c, lo, hi)
	return b.Collection
}

// Take returns a copy of the graphs at these indices. It panics if one is out of range.
func (c *Collection) Take(indices []int) *Collection {
	b := newBuilder(c)
	for _, i := range indices {
		b.add(c, i, i+1)
	}
	return b.Collection
}

// Join returns the graphs of several collections, one after the other. Where
// they have attributes or descriptors, these must have the same dimensions.
// The result has the parts of labels that all labelled collections have.
func Join(collections ...*Collection) (*Collection, error) {
	b := newBuilder(collections...)
	for i, c := range collections {
		if err := c.Validate(); err != nil {
			return nil, fmt.Errorf("collection %d: %w", i, err)
		}
		if err := b.Origin.Contradiction(c.Origin); err != nil {
			return nil, fmt.Errorf("collection %d cannot be joined with the others: %w", i, err)
		}
		for j, own := range c.reals() {
			if all := b.reals()[j]; len(own.Data) > 0 && own.Dim != all.Dim {
				return nil, fmt.Errorf("collection %d has %d %s, and another has %d", i, own.Dim, realNames[j], all.Dim)
			}
		}
		b.add(c, 0, c.Len())
	}
	return b.Collection, nil
}

var realNames = [3]string{"vertex attributes", "edge attributes", "descriptors"}

func (c *Collection) reals() [3]*Attributes {
	return [3]*Attributes{&c.NodeAttributes, &c.EdgeAttributes, &c.Descriptors}
}

// builder appends graphs to a collection that has room for all that its sources have.
type builder struct {
	*Collection
	nodes, edges labelBuilder
	weighted     bool
}

func newBuilder(sources ...*Collection) *builder {
	b := &builder{Collection: &Collection{NodeStart: []int64{0}, EdgeStart: []int64{0}}}
	b.nodes.Labels, b.edges.Labels = &b.NodeLabels, &b.EdgeLabels
	for _, c := range sources {
		for choice, value := range c.Origin {
			b.Origin = b.Origin.With(choice, value)
		}
		b.nodes.expect(&c.NodeLabels)
		b.edges.expect(&c.EdgeLabels)
		b.weighted = b.weighted || len(c.Weights) > 0
		for j, own := range c.reals() {
			if len(own.Data) > 0 {
				b.reals()[j].Dim = own.Dim
			}
		}
	}
	return b
}

// add appends the graphs lo to hi-1 of c.
func (b *builder) add(c *Collection, lo, hi int) {
	for i := lo; i < hi; i++ {
		nodes, edges := c.Size(i)
		last := b.Len()
		b.NodeStart = append(b.NodeStart, b.NodeStart[last]+int64(nodes))
		b.EdgeStart = append(b.EdgeStart, b.EdgeStart[last]+int64(edges))
		b.Directed = append(b.Directed, len(c.Directed) > 0 && c.Directed[i])
	}
	v0, v1, e0, e1 := c.NodeStart[lo], c.NodeStart[hi], c.EdgeStart[lo], c.EdgeStart[hi]
	b.From, b.To = append(b.From, c.From[e0:e1]...), append(b.To, c.To[e0:e1]...)
	b.nodes.add(&c.NodeLabels, v0, v1)
	b.edges.add(&c.EdgeLabels, e0, e1)
	b.NodeAttributes.Data = appendRows(b.NodeAttributes, c.NodeAttributes.Data, v0, v1)
	b.EdgeAttributes.Data = appendRows(b.EdgeAttributes, c.EdgeAttributes.Data, e0, e1)
	b.Descriptors.Data = appendRows(b.Descriptors, c.Descriptors.Data, int64(lo), int64(hi))
	if b.weighted {
		b.Weights = appendRows(Attributes{1, b.Weights}, c.Weights, e0, e1)
	}
}

// appendRows appends the rows lo to hi-1 of data, or rows of NaN if there is no data.
func appendRows(to Attributes, data []float64, lo, hi int64) []float64 {
	if len(data) == 0 {
		return append(to.Data, slices.Repeat([]float64{math.NaN()}, int(hi-lo)*to.Dim)...)
	}
	return append(to.Data, Attributes{to.Dim, data}.slice(lo, hi).Data...)
}

// labelBuilder keeps only the values that the appended items use.
type labelBuilder struct {
	*Labels
	codes map[*Labels]*recoding // by source
}

// recoding gives, by a source's code, one more than the new code, or 0 until there is one.
// It is a map while few are in use, so that taking a few graphs does not cost all the labels.
type recoding struct {
	size int // of the source's values
	few  map[int32]int32
	all  []int32
}

func (r *recoding) get(code int32) int32 {
	if r.all == nil {
		return r.few[code]
	}
	return r.all[code]
}

func (r *recoding) set(code, to int32) {
	const entriesPerInsertion = 128 // that can be cleared in the same time
	if r.all == nil && r.size <= entriesPerInsertion*(len(r.few)+1) {
		r.all = make([]int32, r.size)
		for code, to := range r.few {
			r.all[code] = to
		}
	}
	switch {
	case r.all != nil:
		r.all[code] = to
	case r.few == nil:
		r.few = map[int32]int32{code: to}
	default:
		r.few[code] = to
	}
}

func (b *labelBuilder) expect(source *Labels) {
	if len(source.Codes) == 0 {
		return
	}
	if b.codes == nil {
		b.codes = map[*Labels]*recoding{}
		for _, part := range source.Parts {
			b.Parts = append(b.Parts, LabelPart{Name: part.Name})
		}
	}
	b.codes[source] = &recoding{size: len(source.Values)}
	b.Parts = slices.DeleteFunc(b.Parts, func(part LabelPart) bool { return source.part(part.Name) < 0 })
}

// part returns the place in Parts of the one with that name, or -1.
func (l *Labels) part(name string) int {
	return slices.IndexFunc(l.Parts, func(part LabelPart) bool { return part.Name == name })
}

func (b *labelBuilder) add(source *Labels, lo, hi int64) {
	if b.codes == nil {
		return
	}
	known := b.codes[source]
	for item := lo; item < hi; item++ {
		if len(source.Codes) == 0 || source.Codes[item] < 0 {
			b.Codes = append(b.Codes, -1)
			continue
		}
		code := source.Codes[item]
		to := known.get(code)
		if to == 0 {
			b.Values = append(b.Values, source.Values[code])
			for i, part := range b.Parts {
				b.Parts[i].Values = append(b.Parts[i].Values, source.Parts[source.part(part.Name)].Values[code])
			}
			to = int32(len(b.Values))
			known.set(code, to)
		}
		b.Codes = append(b.Codes, to-1)
	}
}
