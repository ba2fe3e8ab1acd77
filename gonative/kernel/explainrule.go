package kernel

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/graph"
	"lemango/gonative/run"
)

// ruleExplainer is the explainer of a composite.
type ruleExplainer struct {
	rule    rule
	parts   []explainer
	selves  [][]float64 // by part: the support graphs' diagonal, or zeros if the rule does not use it
	empties [][]float64 // by part
	own     []float64   // the composite's row for a graph without features
}

func (c *composite) explainer(ctx context.Context, support *graph.Collection) (explainer, error) {
	e := &ruleExplainer{rule: c.rule}
	for _, part := range c.parts {
		inner, err := part.explainer(ctx, support)
		selves := make([]float64, support.Len())
		if err == nil && c.rule.usesDiagonals() {
			selves, err = (&plan{}).add(part).diagonal(ctx, support)
		}
		if err != nil {
			return nil, err
		}
		e.parts, e.selves, e.empties = append(e.parts, inner), append(e.selves, selves), append(e.empties, inner.empty())
	}
	e.own = e.combine(e.empties)
	return e, nil
}

// combine returns the composite's row, given those of its parts.
func (e *ruleExplainer) combine(rows [][]float64) []float64 {
	parts := make([]partRow, len(rows))
	for p, row := range rows {
		self := row[len(row)-1:]
		parts[p] = partRow{slices.Clone(row), self[0], slices.Concat(e.selves[p], self)}
	}
	e.rule.combine(parts)
	return parts[0].Cross
}

// entry returns place j of a row of part p.
func (e *ruleExplainer) entry(row []float64, p, j int) partEntry {
	last := len(row) - 1
	if j == last {
		return partEntry{row[j], row[j], row[j]}
	}
	return partEntry{row[j], row[last], e.selves[p][j]}
}

func (e *ruleExplainer) empty() []float64 { return e.own }

func (e *ruleExplainer) open(ctx context.Context, graphs *graph.Collection) (func() splitter, int, error) {
	sources, workers := make([]func() splitter, len(e.parts)), run.Workers(ctx)
	for p, part := range e.parts {
		source, fit, err := part.open(ctx, graphs)
		if err != nil {
			return nil, 0, err
		}
		sources[p], workers = source, min(workers, fit)
	}
	return func() splitter {
		s := &ruleSplitter{ruleExplainer: e, rows: make([][]float64, len(sources)), passed: make([]graph.Attributes, len(sources))}
		for _, source := range sources {
			s.splitters = append(s.splitters, source())
		}
		return s
	}, workers, nil
}

type ruleSplitter struct {
	*ruleExplainer
	splitters []splitter
	rows      [][]float64 // by part
	whole     []float64
	passed    []graph.Attributes // the coefficients of each part
}

func (s *ruleSplitter) row(ctx context.Context, i int) (_ []float64, err error) {
	for p, part := range s.splitters {
		if s.rows[p], err = part.row(ctx, i); err != nil {
			return nil, err
		}
	}
	s.whole = s.combine(s.rows)
	return s.whole, nil
}

func (s *ruleSplitter) split(ctx context.Context, c graph.Attributes, out receiver) error {
	for p := range s.passed {
		s.passed[p].Dim = c.Dim
		run.Zeros(&s.passed[p].Data, len(c.Data))
	}
	from, to, slopes := make([]partEntry, len(s.rows)), make([]partEntry, len(s.rows)), make([]partEntry, len(s.rows))
	last, left := len(s.whole)-1, make([]float64, c.Dim)
	for j, value := range s.whole {
		for p, row := range s.rows {
			from[p], to[p], slopes[p] = s.entry(s.empties[p], p, j), s.entry(row, p, j), partEntry{}
		}
		s.rule.slopes(from, to, slopes)
		unexplained := value - s.own[j]
		for p, slope := range slopes {
			if j == last { // the other graph is the graph itself
				slope.Own += slope.Other
			}
			floats.AddScaled(s.passed[p].Row(j), slope.Cross, c.Row(j))
			floats.AddScaled(s.passed[p].Row(last), slope.Own, c.Row(j))
			unexplained -= slope.Cross*(to[p].Cross-from[p].Cross) + slope.Own*(to[p].Own-from[p].Own)
		}
		floats.AddScaled(left, unexplained, c.Row(j))
	}
	out.rest(left)
	for p, part := range s.splitters {
		if err := part.split(ctx, s.passed[p], out); err != nil {
			return err
		}
	}
	return nil
}
