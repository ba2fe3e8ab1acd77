package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
)

var (
	// ErrTooLarge marks work that was refused because it cannot fit.
	ErrTooLarge = errors.New("too large")
	// ErrInternal marks a bug in lemango.
	ErrInternal = errors.New("internal error")
)

// Guard calls f and turns a panic into an error that wraps [ErrInternal].
func Guard(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%w: %v\n%s", ErrInternal, p, debug.Stack())
		}
	}()
	return f()
}

// Status is the kind of an outcome, for callers in other languages.
type Status int

// The values are those of lemango.h.
const (
	OK Status = iota
	BadInput
	TooLarge
	FileError
	Cancelled
	Internal
)

// StatusOf classifies an error of this module.
func StatusOf(err error) Status {
	var path *fs.PathError
	switch {
	case err == nil:
		return OK
	case errors.Is(err, ErrInternal):
		return Internal
	case errors.Is(err, ErrTooLarge):
		return TooLarge
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return Cancelled
	case errors.As(err, &path):
		return FileError
	}
	return BadInput
}
