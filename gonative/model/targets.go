package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Classes names a classifier's classes, in the order of its columns.
type Classes struct {
	// Type is "str", or NumPy's name of a type of booleans or numbers, such as "int64".
	Type string `json:"type"`
	// Names holds strings, bools, float64s or ints, with uint64s for what int cannot hold.
	Names []any `json:"names"`
}

// UnmarshalJSON reads the names by their type.
func (c *Classes) UnmarshalJSON(text []byte) error {
	var form struct {
		Type  string
		Names []json.RawMessage
	}
	if err := json.Unmarshal(text, &form); err != nil {
		return err
	}
	*c = Classes{form.Type, make([]any, len(form.Names))}
	for i, name := range form.Names {
		var err error
		if c.Names[i], err = parseClass(form.Type, string(name)); err != nil {
			return fmt.Errorf("the class %.60s is not of the type %.20q", name, form.Type)
		}
	}
	return nil
}

func parseClass(kind, text string) (any, error) {
	family := strings.TrimRight(kind, "0123456789")
	bits, _ := strconv.Atoi(kind[len(family):])
	sized := slices.Contains([]int{8, 16, 32, 64}, bits)
	switch {
	case kind == "str" && strings.HasPrefix(text, `"`):
		var name string
		err := json.Unmarshal([]byte(text), &name)
		return name, err
	case kind == "bool":
		return strconv.ParseBool(text)
	case family == "float" && sized:
		return strconv.ParseFloat(text, 64)
	case family == "int" && sized:
		number, err := strconv.ParseInt(text, 10, bits)
		return int(number), err
	case family == "uint" && sized:
		number, err := strconv.ParseUint(text, 10, bits)
		if int(number) >= 0 {
			return int(number), err
		}
		return number, err
	}
	return nil, errors.New("unknown type")
}

// ClassName returns a class as text, as Python's str does: "toxic", "-1", "2.0" or "True".
func ClassName(class any) string {
	switch class := class.(type) {
	case bool:
		return map[bool]string{true: "True", false: "False"}[class]
	case float64:
		if class == math.Trunc(class) && math.Abs(class) < 1e16 {
			return strconv.FormatFloat(class, 'f', 1, 64)
		}
	}
	return fmt.Sprint(class)
}

func (c *Classes) check() error {
	distinct := map[any]bool{}
	for _, name := range c.Names {
		distinct[name] = true
	}
	if len(c.Names) < 2 || len(distinct) < len(c.Names) {
		return errors.New("there must be two or more classes, each with a name of its own")
	}
	return nil
}

// TargetShape is the shape of one graph's targets in Python: empty for a number, or the length of a row.
type TargetShape []int

func (s TargetShape) check(targets int) error {
	if (len(s) == 0 && targets == 1) || (targets > 0 && slices.Equal(s, TargetShape{targets})) {
		return nil
	}
	return fmt.Errorf("target_shape does not match the %d targets", targets)
}
