package feature

import (
	"context"

	"lemango/gonative/graph"
	"lemango/gonative/internal/check"
	"lemango/gonative/internal/tally"
	"lemango/gonative/refine"
)

func init() { Register("WeisfeilerLeman", NewWeisfeilerLeman) }

// NewWeisfeilerLeman returns the kernel with its default parameters.
func NewWeisfeilerLeman() *WeisfeilerLeman { return &WeisfeilerLeman{Rounds: 3} }

// WeisfeilerLeman counts the vertex colours of rounds 0 to Rounds: the subtree
// kernel of §3.1.1. It takes time O(Rounds·(n + m)).
type WeisfeilerLeman struct {
	Rounds int `json:"n_iter"`
}

// Check implements [Map].
func (m *WeisfeilerLeman) Check() error { return check.Rounds(m.Rounds) }

// Depth implements [Refiner].
func (m *WeisfeilerLeman) Depth() *int { return &m.Rounds }

// Counter implements [Map].
func (m *WeisfeilerLeman) Counter() Counter {
	var r refine.Vertices
	return tally.Trusted(func(_ context.Context, g *graph.Graph, t *tally.Sheet) error {
		return eachRound(&r, g, t, m.Rounds, t.AddVertices)
	})
}

// eachRound calls count with the 1-WL colours of rounds 0 to rounds, a batch each.
func eachRound(r *refine.Vertices, g *graph.Graph, t *tally.Sheet, rounds int, count func(colors []uint64)) error {
	r.Start(g)
	count(r.Colors)
	for round := 1; round <= rounds; round++ {
		if err := t.Round(round); err != nil {
			return err
		}
		r.Step()
		count(r.Colors)
	}
	return t.Err()
}

// ColorFrequencies is [WeisfeilerLeman] with each count divided by the number of
// vertices, also where minima are taken. It has no name of its own.
type ColorFrequencies struct{ WeisfeilerLeman }

// Counter implements [Map].
func (m *ColorFrequencies) Counter() Counter {
	var r refine.Vertices
	return tally.Trusted(func(_ context.Context, g *graph.Graph, t *tally.Sheet) error {
		return eachRound(&r, g, t, m.Rounds, func(colors []uint64) {
			for v, c := range colors {
				t.Add(c, 1/float64(g.N), int32(v))
			}
		})
	})
}
