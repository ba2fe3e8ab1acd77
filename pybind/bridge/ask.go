package bridge

import (
	"context"
	"errors"
)

type callKey struct{}

type question struct {
	message
	answer chan message
}

// ask puts a question to the function that Python passed with the current call, and
// fills the value at answer with a copy of what it returns. Any goroutine may ask;
// Python answers one at a time. If the function raises, the call is cancelled.
func ask(ctx context.Context, content, answer any) error {
	c, ok := ctx.Value(callKey{}).(*call)
	if !ok {
		return errors.New("there is no call from Python to ask")
	}
	m, err := newMessage(map[string]any{"question": content})
	if err != nil {
		return err
	}
	q := &question{m, make(chan message, 1)}
	select {
	case c.questions <- q:
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case given := <-q.answer:
		return given.into(answer)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Answer answers the question that [Wait] last returned. The arrays are copied.
func Answer(handle int64, answer, arrays string) {
	if c, ok := lookup[*call](handle); ok && c.asked != nil {
		c.asked.answer <- message{[]byte(answer), parseTable(arrays)}.owned()
		c.asked = nil
	}
}
