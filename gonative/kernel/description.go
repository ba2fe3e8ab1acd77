package kernel

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"lemango/gonative/feature"
	"lemango/gonative/graph"
)

// Parse reads a kernel from its description: a JSON object with the name and
// parameters of the Python class, where all but the name may be left out.
//
//	{"name": "HashGraphKernel", "n_hashes": 10, "base": {"name": "ShortestPath"}}
//
// A name alone, without quotes, will also do. A fitted kernel's description
// holds what it learnt, under keys that start with "fitted".
func Parse(description string) (*Kernel, error) {
	if description = strings.TrimSpace(description); !strings.HasPrefix(description, "{") {
		m, err := feature.New(description)
		return New(m), err
	}
	k := &Kernel{}
	if err := json.Unmarshal([]byte(description), k); err != nil {
		return nil, err
	}
	return k, nil
}

type object map[string]json.RawMessage

// take decodes and removes a key, if it is there and not null.
func (o object) take(key string, into any) error {
	text, ok := o[key]
	delete(o, key)
	if !ok {
		return nil
	}
	return explain(json.Unmarshal(text, into), key)
}

// explain rewords a value of the wrong type for people who do not see Go's types.
func explain(err error, key string) error {
	var mismatch *json.UnmarshalTypeError
	if !errors.As(err, &mismatch) {
		return err
	}
	if key == "" {
		key = mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
	}
	want := map[reflect.Kind]string{
		reflect.Bool: "true or false", reflect.Int: "an integer", reflect.Uint64: "an integer that is not negative",
		reflect.Float64: "a number", reflect.String: "a string", reflect.Slice: "a list",
	}[mismatch.Type.Kind()]
	if want == "" {
		want = "an object"
	}
	return fmt.Errorf("%s must be %s, not %s", key, want, mismatch.Value)
}

// Decode fills the struct at into from a JSON object of parameters. It names an
// unknown parameter, and one of the wrong type.
func Decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := explain(decoder.Decode(into), "")
	if err != nil {
		if name, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
			return fmt.Errorf("there is no parameter %s", name)
		}
	}
	return err
}

// UnmarshalJSON reads a description; see [Parse].
func (k *Kernel) UnmarshalJSON(text []byte) (err error) {
	*k = Kernel{}
	if k.Map, err = k.parseMap(text, 0); err != nil {
		return err
	}
	return feature.Check(k.Map)
}

// parseMap reads one level. Only the outermost one's normalize counts.
func (k *Kernel) parseMap(text []byte, depth int) (feature.Map, error) {
	var (
		o    object
		name string
		base json.RawMessage
	)
	if err := json.Unmarshal(text, &o); err != nil || depth > 8 {
		return nil, errors.New(`a kernel's description must be a JSON object such as {"name": "WeisfeilerLeman"}`)
	}
	normalize, edges := true, !k.Labeling.IgnoreEdges
	for key, value := range o {
		if string(value) == "null" && (key == "normalize" || key == "edge_labels") {
			return nil, fmt.Errorf("%s must be true or false, not null", key)
		}
	}
	err := errors.Join(o.take("name", &name), o.take("base", &base), o.take("normalize", &normalize),
		o.take("node_labels", &k.Labeling.Nodes), o.take("edge_labels", &edges), o.take("fitted", &k.Needs))
	if err != nil {
		return nil, err
	}
	if k.Labeling.IgnoreEdges = !edges; depth == 0 {
		k.Normalize = normalize
	}
	m, err := feature.New(name)
	if err != nil {
		return nil, err
	}
	rest, _ := json.Marshal(o) // it was valid JSON a moment ago
	if err := errors.Join(Decode(rest, m), checkNulls(o, m)); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(base) == 0 || string(base) == "null" {
		return m, nil
	}
	framework, ok := m.(feature.Framework)
	if !ok {
		return nil, fmt.Errorf("%s takes no base", name)
	}
	*framework.Inner(), err = k.parseMap(base, depth+1)
	return m, err
}

// checkNulls reports a null that decoding passed over in favour of the default.
func checkNulls(given object, m feature.Map) error {
	taken, err := objectOf(m)
	for key, value := range given {
		if kept, ok := taken[key]; ok && string(value) == "null" && string(kept) != "null" {
			return fmt.Errorf("%s needs a value, such as %s", key, kept)
		}
	}
	return err
}

func objectOf(v any) (o object, err error) {
	text, err := json.Marshal(v)
	if err == nil {
		err = json.Unmarshal(text, &o)
	}
	return o, err
}

// MarshalJSON writes the description that [Parse] reads.
func (k *Kernel) MarshalJSON() ([]byte, error) {
	options, err := objectOf(struct {
		Normalize  bool               `json:"normalize"`
		NodeLabels graph.NodeLabeling `json:"node_labels"`
		EdgeLabels bool               `json:"edge_labels"`
		Needs      *graph.Needs       `json:"fitted,omitempty"`
	}{k.Normalize, k.Labeling.Nodes, !k.Labeling.IgnoreEdges, k.Needs})
	if err != nil {
		return nil, err
	}
	return describe(k.Map, options)
}

func describe(m feature.Map, options object) ([]byte, error) {
	o, err := objectOf(m)
	if err != nil {
		return nil, err
	}
	maps.Copy(o, options)
	o["name"] = json.RawMessage(graph.String(feature.Name(m)).String())
	if base := feature.BaseOf(m); base != nil {
		if o["base"], err = describe(base, nil); err != nil {
			return nil, err
		}
	}
	return json.Marshal(o)
}
