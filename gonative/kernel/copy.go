package kernel

import "reflect"

// deepCopy returns a value that shares nothing with the given one that an
// exported field leads to. That is what keeps a kernel apart from its user's
// map, and one fit from the next.
func deepCopy[T any](value T) T {
	copier{}.detach(reflect.ValueOf(&value).Elem())
	return value
}

// copier maps each pointer that it has met to its copy.
type copier map[any]reflect.Value

// detach replaces what v refers to by copies.
func (c copier) detach(v reflect.Value) {
	if !v.CanSet() || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		fresh, met := c[v.Interface()]
		if !met {
			fresh = reflect.New(v.Type().Elem())
			c[v.Interface()] = fresh
			fresh.Elem().Set(v.Elem())
			c.detach(fresh.Elem())
		}
		v.Set(fresh)
	case reflect.Interface:
		fresh := reflect.New(v.Elem().Type()).Elem()
		fresh.Set(v.Elem())
		c.detach(fresh)
		v.Set(fresh)
	case reflect.Struct:
		for i := range v.NumField() {
			c.detach(v.Field(i))
		}
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			c.detach(v.Index(i))
		}
	case reflect.Map:
		fresh := reflect.MakeMap(v.Type())
		for key, item := range v.Seq2() {
			fresh.SetMapIndex(key, item)
		}
		v.Set(fresh)
	}
}
