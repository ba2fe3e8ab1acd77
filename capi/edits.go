package main

// #include "types.h"
import "C"

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"lemango/gonative/graph"
)

// edit gives out a copy of a collection, with some of its parts replaced.
func edit(graphs *C.const_graphs, out **C.lemango_graphs, change func(c *graph.Collection) error) error {
	original, err := takeGraphs(graphs)
	if err != nil {
		return err
	}
	c := *original
	if err := change(&c); err != nil {
		return err
	}
	if err := c.Validate(); err != nil {
		return err
	}
	give(out, &c)
	return nil
}

// viewStrings copies n strings, none of which may be NULL.
func viewStrings(strings *C.const_string, n int, what string) ([]string, error) {
	copies := make([]string, n)
	for i, s := range view[*C.char](strings, n) {
		copies[i] = C.GoString(s)
		if s == nil || !utf8.ValidString(copies[i]) {
			return nil, fmt.Errorf("%s %d is NULL or not UTF-8", what, i)
		}
	}
	return copies, nil
}

func labelsOf(strings *C.const_string, n int64, syntax C.lemango_syntax) ([]graph.Label, error) {
	texts, err := viewStrings(strings, int(n), "label")
	labels := make([]graph.Label, len(texts))
	for i, text := range texts {
		if syntax == C.LEMANGO_STRINGS {
			labels[i] = graph.String(text)
		} else if err := json.Unmarshal([]byte(text), &labels[i]); err != nil {
			return nil, fmt.Errorf("label %d: %w", i, err)
		}
	}
	return labels, err
}

//export lemango_graphs_with_labels
func lemango_graphs_with_labels(graphs *C.const_graphs, nodes, edges *C.const_string, syntax C.lemango_syntax, out **C.lemango_graphs, message *C.lemango_error) C.lemango_status {
	replace := func(old *graph.Labels, strings *C.const_string, start []int64) error {
		if strings == nil {
			return nil
		}
		labels, err := labelsOf(strings, start[len(start)-1], syntax)
		*old = graph.Encode(labels, func(l graph.Label) graph.Label { return l })
		return err
	}
	return guard(message, func(context.Context) error {
		return edit(graphs, out, func(c *graph.Collection) error {
			if err := replace(&c.NodeLabels, nodes, c.NodeStart); err != nil {
				return err
			}
			return replace(&c.EdgeLabels, edges, c.EdgeStart)
		})
	}, out != nil)
}

//export lemango_graphs_with_part
func lemango_graphs_with_part(graphs *C.const_graphs, name *C.const_char, values *C.const_string, syntax C.lemango_syntax, out **C.lemango_graphs, message *C.lemango_error) C.lemango_status {
	return guard(message, func(context.Context) error {
		return edit(graphs, out, func(c *graph.Collection) error {
			labels, err := labelsOf(values, c.NodeStart[c.Len()], syntax)
			if err == nil {
				c.NodeLabels, err = c.NodeLabels.WithPart(C.GoString(name), labels)
			}
			return err
		})
	}, name != nil, values != nil, out != nil)
}

//export lemango_graphs_with_descriptors
func lemango_graphs_with_descriptors(graphs *C.const_graphs, table *C.const_matrix, out **C.lemango_graphs, message *C.lemango_error) C.lemango_status {
	return guard(message, func(context.Context) error {
		return edit(graphs, out, func(c *graph.Collection) error {
			if int(table.rows) != c.Len() || slices.ContainsFunc(viewMatrix(table).Data, math.IsNaN) {
				return fmt.Errorf("the descriptors must be a row of finite numbers for each of the %d graphs", c.Len())
			}
			c.Descriptors = graph.Attributes{Dim: int(table.columns), Data: slices.Clone(viewMatrix(table).Data)}
			return nil
		})
	}, table != nil, out != nil)
}
