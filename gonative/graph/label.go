package graph

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"lemango/gonative/color"
)

// Label is a discrete label: an integer, a string or a tuple of labels. Make one
// with [Int], [String] or [Tuple]; equal labels compare equal. The zero value is no label.
type Label struct {
	text string // canonical JSON
}

// Int returns the label for an integer.
func Int(i int64) Label { return Label{strconv.FormatInt(i, 10)} }

// String returns the label for a string. It differs from every integer's.
func String(s string) Label {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s { // by hand, as colours depend on this text staying as it is
		if r < ' ' || r == '"' || r == '\\' {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return Label{b.String()}
}

// Tuple returns the label for a sequence of labels.
func Tuple(parts ...Label) Label {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.text
	}
	return Label{"[" + strings.Join(texts, ",") + "]"}
}

// Color returns the label's colour.
func (l Label) Color() uint64 { return color.Text(l.text) }

// String returns the label as JSON.
func (l Label) String() string { return l.text }

// MarshalJSON writes an integer, a string or an array.
func (l Label) MarshalJSON() ([]byte, error) { return []byte(l.text), nil }

// UnmarshalJSON reads an integer, a string or an array of these.
func (l *Label) UnmarshalJSON(text []byte) error {
	var err error
	switch {
	case bytes.HasPrefix(text, []byte(`"`)):
		var s string
		err = json.Unmarshal(text, &s)
		*l = String(s)
	case bytes.HasPrefix(text, []byte("[")):
		var parts []Label
		err = json.Unmarshal(text, &parts)
		*l = Tuple(parts...)
	case len(bytes.Trim(text, "-0123456789")) > 0 || bytes.ContainsAny(text, "eE"):
		err = fmt.Errorf("a label is an integer, a string or a tuple of these, not %s", text)
	case string(text) == "-0":
		*l = Int(0)
	default:
		*l = Label{string(text)}
	}
	return err
}

// Labels gives each vertex, or each edge, of a collection a label or none.
type Labels struct {
	Values []Label
	Codes  []int32 // indices into Values, -1 for no label; empty if nothing has one

	// Parts names facts about the vertices, such as an atom's element and charge, from
	// which [LabelParts] makes other labels. Values may repeat where the parts differ.
	Parts []LabelPart
}

// LabelPart is one named fact, with its value for each code of some [Labels].
type LabelPart struct {
	Name   string  `json:"name"`
	Values []Label `json:"values"`
}

// Encode packs one label per item.
func Encode[T comparable](items []T, label func(T) Label) Labels {
	l := Labels{Codes: make([]int32, len(items))}
	known := map[T]int32{}
	for i, item := range items {
		code, ok := known[item]
		if !ok {
			code = int32(len(l.Values))
			known[item] = code
			l.Values = append(l.Values, label(item))
		}
		l.Codes[i] = code
	}
	return l
}
