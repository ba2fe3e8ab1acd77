package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// Marshal returns the JSON of a value, and the table of its arrays, which share its memory.
// A slice that occurs several times has one entry. A nil slice is an empty array.
func Marshal(value any) ([]byte, []Array, error) {
	e := encoder{text: make([]byte, 0, 512), places: map[span]int{}}
	err := e.value(reflect.ValueOf(&value).Elem())
	return e.text, e.arrays, err
}

type span struct {
	element string
	first   *byte
	bytes   int
}

type encoder struct {
	text   []byte
	arrays []Array
	places map[span]int
}

func (e *encoder) write(s string) { e.text = append(e.text, s...) }

func (e *encoder) plain(value any) error {
	text, err := json.Marshal(value)
	e.text = append(e.text, text...)
	return err
}

// pointerTo lets a value's methods be called even if they take a pointer.
func pointerTo(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v.Addr()
	}
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	return pointer
}

func (e *encoder) value(v reflect.Value) error {
	l := layoutOf(v.Type())
	switch l.treatment {
	case asJSON:
		return e.plain(pointerTo(v).Interface())
	case asArray:
		e.array(v)
		return nil
	case asStandIn:
		marshaler, ok := standIn(pointerTo(v)).(Marshaler)
		if !ok {
			return fmt.Errorf("a %s cannot be written", v.Type())
		}
		other, err := marshaler.MarshalDocument()
		if err != nil {
			return err
		}
		return e.value(reflect.ValueOf(&other).Elem())
	}
	switch v.Kind() {
	case reflect.Struct:
		return e.structure(v, l.fields)
	case reflect.Map:
		return e.mapping(v)
	case reflect.Slice:
		return e.list(v)
	}
	if v.IsNil() {
		e.write("null")
		return nil
	}
	return e.value(v.Elem())
}

func (e *encoder) array(v reflect.Value) {
	element := v.Type().Elem()
	s := span{element: element.Name(), bytes: v.Len() * int(element.Size())}
	if s.bytes > 0 {
		s.first = (*byte)(v.UnsafePointer())
	}
	place, ok := e.places[s]
	if !ok {
		place = len(e.arrays)
		e.places[s] = place
		e.arrays = append(e.arrays, Array{s.element, unsafe.Slice(s.first, s.bytes)})
	}
	e.write(`{"$array":` + strconv.Itoa(place) + "}")
}

// separate writes a comma, unless the item to come is the first of its list or object.
func (e *encoder) separate() {
	if last := e.text[len(e.text)-1]; last != '{' && last != '[' {
		e.write(",")
	}
}

func (e *encoder) list(v reflect.Value) error {
	e.write("[")
	for i := range v.Len() {
		e.separate()
		if err := e.value(v.Index(i)); err != nil {
			return err
		}
	}
	e.write("]")
	return nil
}

func (e *encoder) member(key string, v reflect.Value) error {
	e.separate()
	if err := e.plain(key); err != nil {
		return err
	}
	e.write(":")
	return e.value(v)
}

func (e *encoder) structure(v reflect.Value, fields []field) error {
	e.write("{")
	for _, f := range fields {
		part := v.FieldByIndex(f.index)
		if f.omitZero && part.IsZero() || f.omitEmpty && isEmpty(part) {
			continue
		}
		if err := e.member(f.name, part); err != nil {
			return err
		}
	}
	e.write("}")
	return nil
}

func isEmpty(v reflect.Value) bool {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return v.Len() == 0
	}
	return v.Kind() != reflect.Struct && v.IsZero()
}

func (e *encoder) mapping(v reflect.Value) error {
	if v.Type().Key().Kind() != reflect.String {
		return fmt.Errorf("a %s cannot be written, as its keys are not strings", v.Type())
	}
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	e.write("{")
	for _, key := range keys {
		if key.String() == "$array" {
			return errors.New(`the key "$array" is reserved`)
		}
		if err := e.member(key.String(), v.MapIndex(key)); err != nil {
			return err
		}
	}
	e.write("}")
	return nil
}
