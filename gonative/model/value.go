package model

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"lemango/internal/document"
)

// Parameters are Python values by name.
type Parameters map[string]Value

// Value is a Python value. Null, booleans, numbers, strings and lists stand for
// themselves, and anything else is a JSON object whose one key names its type.
type Value struct {
	form any // json.RawMessage, []Value, or a map from that key to values, an object or bytes
}

// MarshalDocument implements [document.Marshaler].
func (v *Value) MarshalDocument() (any, error) { return v.form, nil }

// UnmarshalDocument implements [document.Unmarshaler].
func (v *Value) UnmarshalDocument(from document.Part) error {
	switch from.Text()[0] {
	case '[':
		var items []Value
		err := from.Into(&items)
		v.form = items
		return err
	case '{':
		return v.readTyped(from)
	}
	v.form = json.RawMessage(from.Text())
	return nil
}

func (v *Value) readTyped(from document.Part) error {
	var members map[string]document.Part
	if err := from.Into(&members); err != nil {
		return err
	}
	for key, member := range members {
		var content any
		switch {
		case len(members) > 1, member.Empty():
			continue
		case key == "object":
			content = &Object{}
		case key == "bytes":
			content = &[]byte{}
		case key == "tuple", key == "range", key == "dict", key == "array":
			content = &[]Value{}
		case key == "float", key == "random_state", key == "generator":
			content = &Value{}
		default:
			continue
		}
		v.form = map[string]any{key: content}
		return member.Into(content)
	}
	return fmt.Errorf("%.60s is no value of a parameter", from.Text())
}

// MarshalJSON writes the value as the saved file has it.
func (v Value) MarshalJSON() ([]byte, error) {
	text, _, err := document.Marshal(v.form)
	return text, err
}

// String returns the value as JSON.
func (v Value) String() string {
	text, _ := v.MarshalJSON() // whatever was read can be written
	return string(text)
}

// Score is a number that may be missing: NaN, which is null in JSON.
type Score float64

// MarshalJSON implements [json.Marshaler].
func (s Score) MarshalJSON() ([]byte, error) {
	if !finite(float64(s)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(s))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Score) UnmarshalJSON(text []byte) error {
	*s = Score(math.NaN())
	return json.Unmarshal(text, (*float64)(s))
}

func finite(numbers ...float64) bool {
	return !slices.ContainsFunc(numbers, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
}
