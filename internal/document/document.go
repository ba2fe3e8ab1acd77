// Package document turns a Go value into JSON and a table of arrays, and back.
// The bridge to Python and the saved file both use it.
//
// It follows encoding/json, tags included, with three differences:
//
//   - A slice of booleans, floats or sized integers goes into the table without
//     a copy, and the JSON has {"$array": n}, its place there. So no JSON, whoever
//     wrote it, reaches memory outside the table. A plain list is read too.
//   - A graph.Collection and a graph.Attributes have the forms of graphs.go.
//   - An unknown key is an error, and errors are worded for people who do not see Go's types.
package document

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"unsafe"
)

// Marshaler is a type that another value stands for in a document.
type Marshaler interface {
	MarshalDocument() (any, error)
}

// Unmarshaler is a type that reads itself from a document.
type Unmarshaler interface {
	UnmarshalDocument(from Part) error
}

// Part is a piece of a document whose reading is put off, as when its type depends on another piece.
// It is empty if its key was absent or null.
type Part struct {
	text   []byte
	arrays []Array
	depth  int
}

// Empty reports whether there is nothing to read.
func (p Part) Empty() bool { return len(p.text) == 0 || string(p.text) == "null" }

// Text returns the JSON.
func (p Part) Text() []byte { return p.text }

// UnmarshalDocument implements [Unmarshaler].
func (p *Part) UnmarshalDocument(from Part) error {
	*p = from
	return nil
}

// Array is an entry of the table.
type Array struct {
	Type  string // of its elements, by the name that Go and NumPy share
	Bytes []byte // aligned for that type
}

var elements = func() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, zero := range []any{false, int8(0), int16(0), int32(0), int64(0), uint8(0), uint16(0), uint32(0), uint64(0), float32(0), float64(0)} {
		types[fmt.Sprintf("%T", zero)] = reflect.TypeOf(zero)
	}
	return types
}()

// ElementSize returns the bytes per element of a type of array, or 0 if there is no such type.
func ElementSize(name string) int {
	if t, ok := elements[name]; ok {
		return int(t.Size())
	}
	return 0
}

// NewArray returns an array of so many zero bytes, aligned for any type.
func NewArray(name string, bytes int) Array {
	words := make([]uint64, (bytes+7)/8)
	return Array{name, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), bytes)}
}

func isArray(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && elements[t.Elem().Name()] == t.Elem()
}

// A treatment says how the values of a type are written and read.
type treatment int

const (
	asJSON    treatment = iota // by encoding/json, as no array can be inside
	asArray                    // through the table
	asStandIn                  // through the methods of Marshaler and Unmarshaler
	byParts                    // field by field, or item by item
)

// A layout is what is worked out once per type.
type layout struct {
	treatment treatment
	fields    []field
}

type field struct {
	name      string
	index     []int
	omitEmpty bool
	omitZero  bool
}

var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	l := &layout{treatment: treatmentOf(t, map[reflect.Type]bool{})}
	if t.Kind() == reflect.Struct {
		l.fields = fieldsOf(t)
	}
	layouts.Store(t, l)
	return l
}

func treatmentOf(t reflect.Type, enclosing map[reflect.Type]bool) treatment {
	has := reflect.PointerTo(t).Implements
	switch {
	case standIns[t] != nil, has(reflect.TypeFor[Marshaler]()), has(reflect.TypeFor[Unmarshaler]()):
		return asStandIn
	case has(reflect.TypeFor[json.Marshaler]()), has(reflect.TypeFor[json.Unmarshaler]()):
		return asJSON
	case isArray(t):
		return asArray
	case t.Kind() == reflect.Interface, enclosing[t]:
		return byParts
	}
	enclosing[t] = true
	defer delete(enclosing, t)
	var parts []reflect.Type
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		parts = append(parts, t.Elem())
	case reflect.Struct:
		for _, f := range fieldsOf(t) {
			parts = append(parts, t.FieldByIndex(f.index).Type)
		}
	}
	for _, part := range parts {
		if treatmentOf(part, enclosing) != asJSON {
			return byParts
		}
	}
	return asJSON
}

// fieldsOf lists a struct's keys. An embedded struct without a tag adds its own.
func fieldsOf(t reflect.Type) []field {
	var fields []field
	for i := range t.NumField() {
		f := t.Field(i)
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct:
			for _, inner := range fieldsOf(f.Type) {
				inner.index = append([]int{i}, inner.index...)
				fields = append(fields, inner)
			}
		case f.IsExported() && name != "-":
			if name == "" {
				name = f.Name
			}
			fields = append(fields, field{name, []int{i}, strings.Contains(options, "omitempty"), strings.Contains(options, "omitzero")})
		}
	}
	return fields
}

// standIn returns the value whose methods write and read the one at pointer.
func standIn(pointer reflect.Value) any {
	if wrapper := standIns[pointer.Type().Elem()]; wrapper != nil {
		return pointer.Convert(reflect.PointerTo(wrapper)).Interface()
	}
	return pointer.Interface()
}
