package bridge

import (
	"context"

	"lemango/gonative/run"
)

type operation func(ctx context.Context, request message) (any, error)

var operations = map[string]operation{}

// register adds an operation. The slices of its request are Python's memory, which
// it may fill as an output but must not keep after it returns.
func register[Request any](name string, do func(context.Context, *Request) (any, error)) {
	if operations[name] != nil {
		panic("two operations are called " + name)
	}
	operations[name] = func(ctx context.Context, m message) (any, error) {
		var request Request
		if err := m.into(&request); err != nil {
			return nil, err
		}
		return do(ctx, &request)
	}
}

// registerOwning adds an operation that gets a copy of its request, and so may keep it.
func registerOwning[Request any](name string, do func(context.Context, *Request) (any, error)) {
	register(name, do)
	borrowing := operations[name]
	operations[name] = func(ctx context.Context, m message) (any, error) {
		if err := run.Reserve(ctx, m.bytes(), "a copy of the model", "use a machine with more"); err != nil {
			return nil, err
		}
		return borrowing(ctx, m.owned())
	}
}
