package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// maxDepth bounds the nesting of lists and objects.
const maxDepth = 128

// Unmarshal fills the value at a pointer from JSON and its table. The value's
// slices then share the memory of the arrays. Absent keys leave their fields as they are.
func Unmarshal(text []byte, arrays []Array, into any) error {
	text = bytes.Trim(text, space)
	if len(text) > 0 && !json.Valid(text) {
		return json.Unmarshal(text, new(json.RawMessage)) // for its account of the fault
	}
	return Part{text, arrays, 0}.Into(into)
}

// Into fills the value at a pointer, as [Unmarshal] does.
func (p Part) Into(pointer any) error {
	if p.Empty() {
		return nil
	}
	return p.fill(reflect.ValueOf(pointer).Elem(), "")
}

// inner returns a piece of p.
func (p Part) inner(text []byte) Part { return Part{text, p.arrays, p.depth + 1} }

// fill reads p into v. An error calls it by its key.
func (p Part) fill(v reflect.Value, key string) error {
	if p.depth > maxDepth {
		return errors.New("the JSON is nested too deeply")
	}
	l := layoutOf(v.Type())
	switch {
	case l.treatment == asJSON, v.Kind() == reflect.Interface:
		return p.plain(v, key)
	case l.treatment == asArray:
		return p.array(v, key)
	case l.treatment == asStandIn:
		return p.standIn(v)
	case v.Kind() == reflect.Pointer:
		return p.pointee(v, key)
	case p.Empty():
		return nil
	case v.Kind() == reflect.Slice && p.text[0] == '[':
		return p.items(v, key)
	case v.Kind() != reflect.Slice && p.text[0] == '{':
		return p.members(v, l.fields)
	}
	return mismatch(key, v.Type(), fmt.Sprintf("%.40s", p.text))
}

func (p Part) plain(v reflect.Value, key string) error {
	if !bytes.ContainsRune(p.text, '{') { // so it has no keys, and needs no decoder
		return explain(json.Unmarshal(p.text, v.Addr().Interface()), key)
	}
	decoder := json.NewDecoder(bytes.NewReader(p.text))
	decoder.DisallowUnknownFields()
	return explain(decoder.Decode(v.Addr().Interface()), key)
}

func (p Part) standIn(v reflect.Value) error {
	unmarshaler, ok := standIn(v.Addr()).(Unmarshaler)
	if !ok {
		return fmt.Errorf("a %s cannot be read", v.Type())
	}
	return unmarshaler.UnmarshalDocument(p)
}

func (p Part) pointee(v reflect.Value, key string) error {
	if p.Empty() {
		v.SetZero()
		return nil
	}
	if v.IsNil() {
		v.Set(reflect.New(v.Type().Elem()))
	}
	return p.fill(v.Elem(), key)
}

func (p Part) items(v reflect.Value, key string) error {
	v.SetZero()
	for item := range pieces(p.text) {
		v.Grow(1)
		v.SetLen(v.Len() + 1)
		if err := p.inner(item).fill(v.Index(v.Len()-1), key); err != nil {
			return err
		}
	}
	return nil
}

// members reads the keys of a struct or a map.
func (p Part) members(v reflect.Value, fields []field) error {
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for pair := range slices.Chunk(slices.Collect(pieces(p.text)), 2) {
		key, value := unquote(pair[0]), p.inner(pair[1])
		var err error
		if v.Kind() == reflect.Map {
			item := reflect.New(v.Type().Elem()).Elem()
			err = value.fill(item, key)
			v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), item)
		} else if i := slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.name, key) }); i >= 0 {
			err = value.fill(v.FieldByIndex(fields[i].index), key)
		} else {
			err = fmt.Errorf("there is no parameter %q", key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func unquote(quoted []byte) string {
	if !bytes.ContainsRune(quoted, '\\') {
		return string(quoted[1 : len(quoted)-1])
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // it is a valid string
	return text
}

func (p Part) array(v reflect.Value, key string) error {
	rest, ok := bytes.CutPrefix(p.text, []byte(`{"$array":`))
	if !ok {
		v.SetZero() // or the list would be written into an array that an earlier, equal key named
		return p.plain(v, key)
	}
	place, err := strconv.Atoi(string(bytes.Trim(rest, " }")))
	if err != nil || place < 0 || place >= len(p.arrays) {
		return fmt.Errorf("%s names no array of the %d that there are", key, len(p.arrays))
	}
	array, element := p.arrays[place], v.Type().Elem()
	n := len(array.Bytes) / int(element.Size())
	switch {
	case len(array.Bytes) == 0:
		v.SetZero()
	case array.Type != element.Name():
		return fmt.Errorf("the array %s holds %s, not %s", key, array.Type, element.Name())
	default:
		v.Set(reflect.SliceAt(element, unsafe.Pointer(&array.Bytes[0]), n).Convert(v.Type()))
	}
	return nil
}

// explain rewords an error of encoding/json about the value under key.
func explain(err error, key string) error {
	if err == nil {
		return nil
	}
	if name, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return fmt.Errorf("there is no parameter %s", name)
	}
	var wrong *json.UnmarshalTypeError
	if !errors.As(err, &wrong) {
		return err
	}
	if wrong.Field != "" {
		key = wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
	}
	return mismatch(key, wrong.Type, wrong.Value)
}

func mismatch(key string, want reflect.Type, got string) error {
	wanted := "an object"
	switch zero := reflect.Zero(want); {
	case zero.CanInt():
		wanted = "an integer"
	case zero.CanUint():
		wanted = "an integer that is not negative"
	case zero.CanFloat():
		wanted = "a number"
	case want.Kind() == reflect.Bool:
		wanted = "true or false"
	case want.Kind() == reflect.String:
		wanted = "a string"
	case want.Kind() == reflect.Slice:
		wanted = "a list"
	}
	if key == "" {
		key = "the JSON"
	}
	return fmt.Errorf("%s must be %s, not %s", key, wanted, got)
}
