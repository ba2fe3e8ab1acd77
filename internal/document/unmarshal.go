package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// maxDepth bounds the nesting of recursive types.
const maxDepth = 200

// Unmarshal fills the value at a pointer from JSON and its table. The value's
// slices then share the memory of the arrays. Absent keys leave their fields as they are.
func Unmarshal(text []byte, arrays []Array, into any) error {
	return Part{text, arrays, 0}.Into(into)
}

// Into fills the value at a pointer, as [Unmarshal] does.
func (p Part) Into(pointer any) error {
	if p.Empty() {
		return nil
	}
	d := decoder{json.NewDecoder(bytes.NewReader(p.text)), p}
	d.DisallowUnknownFields()
	if err := d.value(reflect.ValueOf(pointer).Elem(), ""); err != nil {
		return err
	}
	if _, err := d.Token(); err != io.EOF {
		return errors.New("text follows the JSON")
	}
	return nil
}

type decoder struct {
	*json.Decoder
	Part
}

// value reads the next value into v. An error calls it by its key.
func (d *decoder) value(v reflect.Value, key string) error {
	d.depth++
	defer func() { d.depth-- }()
	if d.depth > maxDepth {
		return errors.New("the JSON is nested too deeply")
	}
	l := layoutOf(v.Type())
	switch {
	case l.treatment == asJSON, v.Kind() == reflect.Interface:
		return explain(d.Decode(v.Addr().Interface()), key)
	case l.treatment == asArray:
		return d.array(v, key)
	case l.treatment == asStandIn:
		return d.standIn(v)
	case v.Kind() == reflect.Pointer:
		if d.nullFollows() {
			v.SetZero()
			_, err := d.Token()
			return err
		}
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return d.value(v.Elem(), key)
	}
	opening, err := d.Token()
	switch {
	case err != nil, opening == nil:
		return err
	case v.Kind() == reflect.Slice && opening == json.Delim('['):
		err = d.items(v, key)
	case v.Kind() != reflect.Slice && opening == json.Delim('{'):
		err = d.members(v, l.fields)
	default:
		return mismatch(key, v.Type(), fmt.Sprint(opening))
	}
	if err == nil {
		_, err = d.Token()
	}
	return err
}

func (d *decoder) nullFollows() bool {
	return bytes.HasPrefix(bytes.TrimLeft(d.text[d.InputOffset():], ":, \t\r\n"), []byte("null"))
}

func (d *decoder) standIn(v reflect.Value) error {
	unmarshaler, ok := standIn(v.Addr()).(Unmarshaler)
	if !ok {
		return fmt.Errorf("a %s cannot be read", v.Type())
	}
	var text json.RawMessage
	if err := d.Decode(&text); err != nil {
		return err
	}
	return unmarshaler.UnmarshalDocument(Part{text, d.arrays, d.depth})
}

func (d *decoder) items(v reflect.Value, key string) error {
	v.SetZero()
	for i := 0; d.More(); i++ {
		v.Grow(1)
		v.SetLen(i + 1)
		if err := d.value(v.Index(i), key); err != nil {
			return err
		}
	}
	return nil
}

// members reads the keys of a struct or a map.
func (d *decoder) members(v reflect.Value, fields []field) error {
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for d.More() {
		token, err := d.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if v.Kind() == reflect.Map {
			item := reflect.New(v.Type().Elem()).Elem()
			err = d.value(item, key)
			v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), item)
		} else if i := slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.name, key) }); i >= 0 {
			err = d.value(v.FieldByIndex(fields[i].index), key)
		} else {
			err = fmt.Errorf("there is no parameter %q", key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) array(v reflect.Value, key string) error {
	var text json.RawMessage
	if err := d.Decode(&text); err != nil {
		return err
	}
	rest, ok := bytes.CutPrefix(text, []byte(`{"$array":`))
	if !ok {
		v.SetZero() // or the list would be written into an array that an earlier, equal key named
		return explain(json.Unmarshal(text, v.Addr().Interface()), key)
	}
	place, err := strconv.Atoi(string(bytes.Trim(rest, " }")))
	if err != nil || place < 0 || place >= len(d.arrays) {
		return fmt.Errorf("%s names no array of the %d that there are", key, len(d.arrays))
	}
	array, element := d.arrays[place], v.Type().Elem()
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
