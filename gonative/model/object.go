// Package model predicts with every trained model, and reads and writes the saved
// file, which docs/format.md describes. Python and C call it, so a model gives the
// same results in all three languages, whichever of them trained it.
//
//	m, err := model.Load(ctx, "model.lemango")
//	classes, err := m.Predict(ctx, graphs)
//
// Each kind of object has a file with its fitted state, whose JSON tags are its
// schema in the saved file, with the checks of that state and with its prediction.
package model

import (
	"errors"
	"fmt"

	"lemango/internal/document"
)

// Header is what every object has, fitted or not.
type Header struct {
	// Kind is the name of the Python class.
	Kind string `json:"kind"`
	// Parameters are those of the Python class, for fitting again. Predictions do not depend on them.
	Parameters Parameters `json:"parameters"`
	Reading    Reading    `json:"reading"`
	// Notes holds attributes that a user added to an estimator that was saved in format 1.
	Notes Parameters `json:"notes,omitempty"`
}

// State is what fitting gave: a [*SVC], a [*Kernel], [*Graphs] and so on.
type State interface {
	// check reports a state that fitting cannot have given. Nothing is used before it has passed.
	check() error
}

// kinds makes an empty state for each kind. Every other kind is a [Kernel].
var kinds = map[string]func() State{}

// Object is a model, a kernel, a transformer or a collection of graphs. Nothing
// modifies it, so goroutines may share it.
type Object struct {
	Header
	Fitted State // nil for an estimator that was saved before it was fitted
}

// Nested is an object inside another, whose kind of state is known.
type Nested[S any] struct {
	Header
	Fitted S `json:"fitted"`
}

// MarshalDocument implements [document.Marshaler].
func (o *Object) MarshalDocument() (any, error) { return &Nested[State]{o.Header, o.Fitted}, nil }

// UnmarshalDocument implements [document.Unmarshaler], and checks what it reads.
func (o *Object) UnmarshalDocument(from document.Part) error {
	var form Nested[document.Part]
	if err := from.Into(&form); err != nil {
		return err
	}
	*o = Object{Header: form.Header}
	if !form.Fitted.Empty() {
		o.Fitted = &Kernel{}
		if newState := kinds[o.Kind]; newState != nil {
			o.Fitted = newState()
		}
		if err := form.Fitted.Into(o.Fitted); err != nil {
			return fmt.Errorf("%.60s: %w", o.Kind, err)
		}
	}
	return o.check()
}

func (o *Object) check() error {
	var err error
	switch state := o.Fitted.(type) {
	case nil:
		if o.Kind == "" || o.Kind == graphsKind {
			err = errors.New("it has no content")
		}
	case *Kernel:
		err = state.checkAs(o.Kind)
	default:
		err = state.check()
	}
	if err != nil {
		return fmt.Errorf("%.60s: %w", o.Kind, err)
	}
	return nil
}

// MarshalJSON refuses, as JSON alone cannot hold every object.
func (o Object) MarshalJSON() ([]byte, error) {
	return nil, errors.New("a model is not JSON; write it with Save")
}

// Close releases the temporary file that a very large model has once it has predicted.
func (o *Object) Close() {
	if closer, ok := o.Fitted.(interface{ Close() }); ok {
		closer.Close()
	}
}
