// Package registry lets Python, C, the command and saved files reach methods by name.
package registry

import (
	"maps"
	"reflect"
	"slices"
)

// Of holds methods of the interface type T. The zero value is empty. It is
// filled by init functions, and only read afterwards.
type Of[T any] struct {
	defaults map[string]func() T
	names    map[reflect.Type]string
}

// Add makes a method known. The function returns it with its default parameters.
func (r *Of[T]) Add(name string, withDefaults func() T) {
	if r.defaults == nil {
		r.defaults, r.names = map[string]func() T{}, map[reflect.Type]string{}
	}
	r.defaults[name], r.names[reflect.TypeOf(withDefaults())] = withDefaults, name
}

// New returns the method of that name with its default parameters, if there is one.
func (r *Of[T]) New(name string) (method T, ok bool) {
	withDefaults, ok := r.defaults[name]
	if ok {
		method = withDefaults()
	}
	return method, ok
}

// Names lists the methods in order.
func (r *Of[T]) Names() []string { return slices.Sorted(maps.Keys(r.defaults)) }

// Name returns the name under which a method was added, or else that of its type.
func (r *Of[T]) Name(method T) string {
	if name, ok := r.names[reflect.TypeOf(method)]; ok {
		return name
	}
	return reflect.TypeOf(method).String()
}
