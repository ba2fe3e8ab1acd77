package model

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"lemango/internal/document"
)

// Format 1 was a dump of Python's attributes. Null, booleans, numbers, strings and lists stood
// for themselves, and anything else was an object with one key, such as {"tuple": [...]}. This
// file reads those values, and migrate.go rebuilds the objects from them.

// object is a JSON object of format 2.
type object = map[string]any

// format1 keeps the first error while a file is migrated; its methods then return zero values.
type format1 struct {
	members map[string][]byte
	arrays  []document.Array
	used    map[string]bool
	err     error
}

// migrateFormat1 returns the JSON and the arrays of format 2, which are then read and checked as any others.
func migrateFormat1(members map[string][]byte) ([]byte, []document.Array, error) {
	var root any
	decoder := json.NewDecoder(bytes.NewReader(members[objectMember]))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		return nil, nil, err
	}
	f := &format1{members: members, used: map[string]bool{}}
	text, err := json.Marshal(f.object(root))
	return text, f.arrays, errors.Join(f.err, err)
}

func (f *format1) expected(what string) {
	if f.err == nil {
		f.err = fmt.Errorf("%s was expected", what)
	}
}

// split returns the type and the content of a value, or no type if it stands for itself.
func split(value any) (kind string, content any) {
	if typed, ok := value.(object); ok {
		for kind, content := range typed {
			if len(typed) == 1 {
				return kind, content
			}
		}
		return "unknown", nil
	}
	return "", value
}

// items returns the list that a value of that type holds. It has n items, unless n is negative.
func (f *format1) items(value any, kind string, n int) []any {
	got, content := split(value)
	list, ok := content.([]any)
	if !ok || got != kind || (n >= 0 && len(list) != n) {
		f.expected(strings.TrimSpace("a " + kind + " list"))
		return make([]any, max(0, n))
	}
	return list
}

// dict returns a dict whose keys are strings. Its values are still those of format 1.
func (f *format1) dict(value any) object {
	members := object{}
	for _, item := range f.items(value, "dict", -1) {
		pair := f.items(item, "", 2)
		key, ok := pair[0].(string)
		if !ok {
			f.expected("a string as a key")
		}
		members[key] = pair[1]
	}
	return members
}

func each(items []any, convert func(any) any) []any {
	converted := make([]any, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// plain returns a value as ordinary JSON, with tuples as lists and arrays flat in the table.
func (f *format1) plain(value any) any {
	kind, content := split(value)
	switch kind {
	case "dict":
		members := f.dict(value)
		for key, member := range members {
			members[key] = f.plain(member)
		}
		return members
	case "array":
		return f.flat(f.array(value))
	case "float": // NaN or an infinity
		return nil
	case "", "tuple":
		if list, ok := content.([]any); ok {
			return each(list, f.plain)
		}
		return value
	}
	f.expected("a plain value")
	return nil
}

// value returns a value as a [Value].
func (f *format1) value(value any) any {
	kind, content := split(value)
	switch kind {
	case "estimator", "graphs":
		return object{"object": f.object(value)}
	case "array":
		a := f.array(value)
		return object{"array": []any{a.dtype, a.shape, object{"bytes": f.enter("uint8", a.bytes)}}}
	case "random_state":
		state := each(f.items(value, kind, 5), f.value)
		return object{kind: pairs("bit_generator", state[0], "state", pairs("key", state[1], "pos", state[2]), "has_gauss", state[3], "gauss", state[4])}
	case "":
		if list, ok := content.([]any); ok {
			return each(list, f.value)
		}
		return value
	}
	return object{kind: f.value(content)}
}

// pairs returns the [Value] of a dict, given its keys and values in turn.
func pairs(keysAndValues ...any) object {
	var items []any
	for i := 0; i < len(keysAndValues); i += 2 {
		items = append(items, keysAndValues[i:i+2])
	}
	return object{"dict": items}
}

// values returns the members of a dict as [Parameters].
func (f *format1) values(members object) object {
	converted := object{}
	for name, member := range members {
		converted[name] = f.value(member)
	}
	return converted
}

// An ndarray is an array of format 1.
type ndarray struct {
	dtype string // as NumPy writes it, such as "<f8"
	kind  string // as NumPy names it, such as "float64", or "str"
	size  int    // of an element
	shape []int
	bytes []byte
}

var (
	dtypes   = regexp.MustCompile(`^[<|]([biufU])([1-9]\d{0,7})$`)
	families = map[string]string{"i": "int", "u": "uint", "f": "float"}
)

func (f *format1) array(value any) ndarray {
	items := f.items(value, "array", 3)
	name, _ := items[0].(string)
	dtype, _ := items[1].(string)
	content, found := f.members[name]
	parts := dtypes.FindStringSubmatch(dtype)
	if !found || f.used[name] || parts == nil {
		f.expected("an array of a known type, in a member of its own")
		return ndarray{size: 1}
	}
	f.used[name] = true
	a := ndarray{dtype: dtype, kind: "bool", bytes: content, shape: []int{}}
	a.size, _ = strconv.Atoi(parts[2])
	if parts[1] == "U" {
		a.kind, a.size = "str", 4*a.size
	} else if parts[1] != "b" {
		a.kind = families[parts[1]] + strconv.Itoa(8*a.size)
	}
	total := float64(a.size)
	for _, length := range f.items(items[2], "", -1) {
		n, err := strconv.Atoi(fmt.Sprint(length))
		if err != nil || n < 0 {
			f.expected("a length")
		}
		a.shape, total = append(a.shape, n), total*float64(n)
	}
	if total != float64(len(content)) {
		f.expected("an array of the size of its shape")
		return ndarray{size: 1}
	}
	return a
}

// enter adds an array to the table, and returns its name in JSON.
func (f *format1) enter(kind string, content []byte) object {
	f.arrays = append(f.arrays, document.Array{Type: kind, Bytes: content})
	return object{"$array": len(f.arrays) - 1}
}

func (f *format1) flat(a ndarray) object { return f.enter(a.kind, a.bytes) }

// matrix returns an array of one or two dimensions as rows.
func (f *format1) matrix(a ndarray) object {
	width := 1
	if len(a.shape) == 2 {
		width = a.shape[1]
	}
	return object{"width": width, "data": f.flat(a)}
}

// classes returns an array as [Classes].
func (f *format1) classes(value any) object {
	a := f.array(value)
	var names []any
	for first := 0; first < len(a.bytes); first += a.size {
		names = append(names, element(a.kind, a.bytes[first:][:a.size]))
	}
	return object{"type": a.kind, "names": names}
}

func element(kind string, content []byte) any {
	if kind == "str" { // UTF-32, padded with zeros
		var name strings.Builder
		for i := 0; i < len(content); i += 4 {
			name.WriteRune(rune(binary.LittleEndian.Uint32(content[i:])))
		}
		return strings.TrimRight(name.String(), "\x00")
	}
	var word [8]byte
	copy(word[:], content)
	bits := binary.LittleEndian.Uint64(word[:])
	switch kind {
	case "bool":
		return bits != 0
	case "int8", "int16", "int32", "int64":
		unused := 64 - 8*len(content)
		return int64(bits<<unused) >> unused // extends the sign
	case "float16": // its exponent and fraction in a float32's places make a number 2^112 times too small
		return math.Ldexp(float64(math.Float32frombits(uint32(bits>>15<<31|bits&0x7fff<<13))), 112)
	case "float32":
		return float64(math.Float32frombits(uint32(bits)))
	case "float64":
		return math.Float64frombits(bits)
	}
	return bits
}
