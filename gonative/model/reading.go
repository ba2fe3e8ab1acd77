package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"lemango/gonative/graph"
	"lemango/internal/document"
)

// Reading records how the graphs of fitting were read, as a JSON object whose numbers
// are of the type [json.Number]. Python defines its keys, and converts new input by them.
// Go converts nothing, and looks at some of them to refuse graphs that a model cannot mean.
type Reading map[string]any

// UnmarshalDocument implements [document.Unmarshaler].
func (r *Reading) UnmarshalDocument(from document.Part) error {
	decoder := json.NewDecoder(bytes.NewReader(from.Text()))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(r))
}

// MarshalDocument implements [document.Marshaler].
func (r Reading) MarshalDocument() (any, error) { return map[string]any(r), nil }

const unlabelled = "nothing"

// ReadingOf describes graphs that come from Go or C.
func ReadingOf(c *graph.Collection) Reading {
	directed, undirected := firstWithEdges(c, true), firstWithEdges(c, false)
	r := Reading{"source": "arrays", "directed": nil, "forms": map[string]any{
		"node_labels": forms(c.NodeLabels, c.NodeStart[c.Len()]),
		"edge_labels": forms(c.EdgeLabels, c.EdgeStart[c.Len()]),
	}}
	if (directed < 0) != (undirected < 0) {
		r["directed"] = directed >= 0
	}
	return r
}

// firstWithEdges returns the first graph with edges that is directed, or that is not; or -1.
func firstWithEdges(c *graph.Collection, directed bool) int {
	for i := range c.Len() {
		if _, edges := c.Size(i); edges > 0 && (len(c.Directed) > 0 && c.Directed[i]) == directed {
			return i
		}
	}
	return -1
}

// forms lists the kinds of value that label so many vertices or edges.
func forms(labels graph.Labels, items int64) []any {
	found := []any{}
	if items > 0 && (len(labels.Codes) == 0 || slices.Contains(labels.Codes, -1)) {
		found = append(found, unlabelled)
	}
	for _, label := range labels.Values {
		var value any
		_ = json.Unmarshal([]byte(label.String()), &value) // a label is JSON
		if form := formOf(value); !slices.Contains(found, any(form)) {
			found = append(found, form)
		}
	}
	slices.SortFunc(found, func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
	return found
}

func formOf(label any) string {
	switch label := label.(type) {
	case string:
		return "string"
	case []any:
		parts := make([]string, len(label))
		for i, part := range label {
			parts[i] = formOf(part)
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	return "integer"
}

// Origin returns the choices that new graphs must share with those that were read so.
func (r Reading) Origin() graph.Origin {
	origin := graph.Origin{}
	molecules, _ := r["molecules"].(map[string]any)
	for _, option := range []string{"invariants", "hydrogens"} {
		if value, ok := molecules[option]; ok {
			origin[option] = fmt.Sprint(value)
		}
	}
	if names, _ := r["descriptors"].([]any); len(names) > 0 {
		origin["the descriptors"] = fmt.Sprint(names)
	}
	steps, _ := r["steps"].([]any)
	for _, step := range steps {
		if call, _ := step.([]any); len(call) == 2 && call[0] == "with_radius_edges" {
			arguments, _ := call[1].(map[string]any)
			number, _ := arguments["cutoff"].(json.Number)
			cutoff, _ := number.Float64()
			origin[graph.RadiusChoice] = fmt.Sprint(cutoff)
		}
	}
	return origin
}

func (r Reading) admitOrigin(c *graph.Collection) error {
	wanted := r.Origin()
	if cutoff, joined := wanted[graph.RadiusChoice]; joined && c.Origin[graph.RadiusChoice] == "" && c.Len() > 0 {
		return fmt.Errorf("the graphs of fit had edges between all vertices within %s; give these theirs with WithRadiusEdges, or in Python before saving them", cutoff)
	}
	if err := wanted.Contradiction(c.Origin); err != nil {
		return fmt.Errorf("these graphs differ from those of fit: %w", err)
	}
	return nil
}

// admit refuses graphs of another origin or direction, and labels that cannot equal any of those in fitting.
func (r Reading) admit(c *graph.Collection) error {
	if len(r) == 0 {
		return nil
	}
	if err := c.Validate(); err != nil {
		return err
	}
	if err := r.admitOrigin(c); err != nil {
		return err
	}
	if directed, known := r["directed"].(bool); known {
		if i := firstWithEdges(c, !directed); i >= 0 {
			names := map[bool]string{true: "directed", false: "undirected"}
			return fmt.Errorf("graph %d is %s, but the graphs of fit were %s; give it as they were", i, names[!directed], names[directed])
		}
	}
	if err := r.admitLabels("vertex", "node_labels", c.NodeLabels); err != nil {
		return err
	}
	return r.admitLabels("edge", "edge_labels", c.EdgeLabels)
}

func (r Reading) admitLabels(kind, key string, labels graph.Labels) error {
	recorded, _ := r["forms"].(map[string]any)
	known, _ := recorded[key].([]any)
	familiar := func(form any) bool { return slices.Contains(known, form) }
	if len(known) == 0 || len(labels.Values) == 0 || slices.ContainsFunc(forms(labels, 0), familiar) {
		return nil
	}
	return fmt.Errorf("these graphs have %s labels such as %.60s, but those of fit were labelled by %v; label both alike", kind, labels.Values[0], known)
}
