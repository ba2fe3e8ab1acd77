package kernel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/pairwise"
	"lemango/internal/document"
)

// operators holds the kernels of this package by name, with their defaults.
var operators = map[string]func() *Kernel{}

// Names lists the kernels that [Parse] knows.
func Names() []string {
	names := slices.Concat(feature.Maps.Names(), feature.Embeddings.Names(), pairwise.Methods.Names(), slices.Collect(maps.Keys(operators)))
	slices.Sort(names)
	return slices.Compact(names)
}

// named returns a kernel with its default parameters.
func named(name string) (*Kernel, error) {
	if withDefaults, ok := operators[name]; ok {
		return withDefaults(), nil
	}
	if method, ok := pairwise.Methods.New(name); ok {
		return Pairwise(method), nil
	}
	if embedding, ok := feature.Embeddings.New(name); ok {
		return Embed(embedding), nil
	}
	if m, ok := feature.Maps.New(name); ok {
		return New(m), nil
	}
	return nil, fmt.Errorf("there is no kernel %q; choose from %v", name, Names())
}

// Parse reads a kernel from its description: a JSON object with the name and
// parameters of the Python class, where all but the name may be left out.
//
//	{"name": "HashGraphKernel", "n_hashes": 10, "base": {"name": "ShortestPath"}}
//	{"name": "Sum", "kernels": [{"name": "Tanimoto"}, {"name": "Descriptors"}], "weights": [1, 0.1]}
//
// A name alone, without quotes, will also do.
func Parse(description string) (*Kernel, error) {
	description = strings.TrimSpace(description)
	if !strings.HasPrefix(description, "{") {
		return named(description)
	}
	k := &Kernel{}
	if err := json.Unmarshal([]byte(description), k); err != nil {
		return nil, err
	}
	return k, nil
}

// maxDepth bounds the nesting of a description.
const maxDepth = 32

// learnt starts the keys under which a description holds what was learnt.
const learnt = "fitted_"

type object map[string]json.RawMessage

// take decodes and removes a key, if it is there.
func (o object) take(key string, into any) error {
	text, ok := o[key]
	delete(o, key)
	if !ok {
		return nil
	}
	if string(text) == "null" {
		return fmt.Errorf("%s needs a value", key)
	}
	if err := document.Unmarshal(text, nil, into); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

func objectOf(v any) (o object, err error) {
	text, err := json.Marshal(v)
	if err == nil {
		err = json.Unmarshal(text, &o)
	}
	return o, err
}

var errNoDescription = errors.New(`a kernel's description must be a JSON object such as {"name": "WeisfeilerLeman"}`)

// UnmarshalJSON reads a description; see [Parse].
func (k *Kernel) UnmarshalJSON(text []byte) error {
	var o object
	if json.Unmarshal(text, &o) != nil {
		return errNoDescription
	}
	if _, fitted := o["fitted"]; fitted {
		return errors.New("this describes a fitted kernel; unmarshal it into a kernel.Fitted")
	}
	parsed, err := parse(o, graph.Labeling{}, 0)
	if err == nil {
		*k = *parsed
	}
	return err
}

// UnmarshalJSON reads what [Fitted.MarshalJSON] writes.
func (f *Fitted) UnmarshalJSON(text []byte) error {
	var (
		o      object
		labels graph.Needs
	)
	if json.Unmarshal(text, &o) != nil || o["fitted"] == nil {
		return errors.New("this does not describe a fitted kernel")
	}
	if err := o.take("fitted", &labels); err != nil {
		return err
	}
	k, err := parse(o, graph.Labeling{}, 0)
	if err != nil {
		return err
	}
	fitted, err := k.assemble(labels, func(*Kernel, []node) error { return nil })
	if err == nil {
		*f = *fitted
	}
	return err
}

// parse reads one node. A labelling applies to all leaves below it that set none of their own.
func parse(o object, labeling graph.Labeling, depth int) (*Kernel, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("kernels may be nested %d deep", maxDepth)
	}
	var name string
	if o.take("name", &name) != nil || name == "" {
		return nil, errNoDescription
	}
	k, err := named(name)
	if err != nil {
		return nil, err
	}
	edges := !labeling.IgnoreEdges
	err = errors.Join(o.take("normalize", &k.normalize), o.take("node_labels", &labeling.Nodes), o.take("edge_labels", &edges))
	if err != nil {
		return nil, err
	}
	labeling.IgnoreEdges = !edges
	k = k.Labeled(labeling)
	parts, err := o.takeParts(k.form)
	if err != nil {
		return nil, err
	}
	if parts != nil {
		k.parts = make([]*Kernel, len(parts))
	}
	for i, part := range parts {
		if k.parts[i], err = parse(part, labeling, depth+1); err != nil {
			return nil, err
		}
	}
	if err := o.fill(k.operator.parameters()); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return k, k.check()
}

// takeParts returns the descriptions of the parts, or nil to keep the default ones.
func (o object) takeParts(f form) (parts []object, err error) {
	key := map[form]string{overBase: "base", overList: "kernels"}[f]
	switch {
	case key == "" || o[key] == nil:
	case string(o[key]) == "null":
		delete(o, key)
	case f == overBase:
		parts = make([]object, 1)
		err = o.take(key, &parts[0])
	default:
		parts = []object{}
		err = o.take(key, &parts)
	}
	return parts, err
}

// fill sets parameters, and reports a null that decoding passes over in favour of the default.
func (o object) fill(parameters any) error {
	text, _ := json.Marshal(o) // it was valid JSON a moment ago
	if err := document.Unmarshal(text, nil, parameters); err != nil {
		return err
	}
	taken, err := objectOf(parameters)
	for key, value := range o {
		if kept, ok := taken[key]; ok && string(value) == "null" && string(kept) != "null" {
			return fmt.Errorf("%s needs a value, such as %s", key, kept)
		}
	}
	return err
}

// check reports what is wrong with the node itself.
func (k *Kernel) check() error {
	if k == nil || k.operator == nil {
		return errors.New("a kernel is nil, or has no method")
	}
	if k.form >= overBase && len(k.parts) == 0 {
		return fmt.Errorf("%s needs one or more kernels", k.name)
	}
	return k.operator.Check()
}

func (k *Kernel) describe() (map[string]any, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	parameters, err := objectOf(k.operator.parameters())
	o := map[string]any{"name": k.name, "normalize": k.normalize}
	for key, value := range parameters {
		o[key] = value
	}
	parts := make([]any, len(k.parts))
	for i, part := range k.parts {
		var partErr error
		parts[i], partErr = part.describe()
		err = cmp.Or(err, partErr)
	}
	switch k.form {
	case labelled:
		o["node_labels"], o["edge_labels"] = k.labeling.Nodes, !k.labeling.IgnoreEdges
	case overBase:
		o["base"] = parts[0]
	case overList:
		o["kernels"] = parts
	}
	return o, err
}

// MarshalJSON writes the description that [Parse] reads.
func (k *Kernel) MarshalJSON() ([]byte, error) {
	o, err := k.describe()
	if err != nil {
		return nil, err
	}
	return json.Marshal(o)
}

// MarshalJSON writes the kernel's description, with what it has learnt under keys that start with "fitted".
func (f *Fitted) MarshalJSON() ([]byte, error) {
	o, err := f.description.describe()
	if err != nil {
		return nil, err
	}
	o["fitted"] = f.needs
	return json.Marshal(o)
}

// Learns reports whether the fit took anything from the graphs' values. If not,
// a fit on any other graphs gives the same kernel.
func (f *Fitted) Learns() bool { return f.description.learns() }

func (k *Kernel) learns() bool {
	parameters, err := objectOf(k.operator.parameters())
	for key := range parameters {
		if strings.HasPrefix(key, learnt) {
			return true
		}
	}
	return err != nil || slices.ContainsFunc(k.parts, (*Kernel).learns)
}
