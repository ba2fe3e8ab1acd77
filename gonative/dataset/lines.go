package dataset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"lemango/gonative/run"
)

// eachLine calls visit with the number and the trimmed text of each line that
// is not blank. Lines end in LF, CRLF or CR, and a byte-order mark is obeyed.
// An error names the file and the line.
func eachLine(ctx context.Context, name string, r io.Reader, visit func(number int, line []byte) error) error {
	r = transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	buffer, number, afterCR := make([]byte, 0, 1<<16), 0, false
	for done := false; !done; {
		if len(buffer) == cap(buffer) {
			what := fmt.Sprintf("%s, line %d,", name, number+1)
			if err := run.Reserve(ctx, 16*float64(len(buffer)), what, "is this the right file?"); err != nil {
				return err
			}
			buffer = append(make([]byte, 0, 2*len(buffer)), buffer...)
		}
		old := len(buffer)
		n, err := r.Read(buffer[old:cap(buffer)])
		if buffer, done = buffer[:old+n], errors.Is(err, io.EOF); done {
			buffer = append(buffer, '\n')
		} else if err != nil {
			return fmt.Errorf("%s is damaged near line %d: %w", name, number+1, err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		start := 0
		for i := old; i < len(buffer); i++ {
			c := buffer[i]
			if c > '\r' || c != '\n' && c != '\r' {
				continue
			}
			line := buffer[start:i]
			if c == '\r' || !afterCR || len(line) > 0 {
				number++
			}
			start, afterCR = i+1, c == '\r'
			if len(line) > 0 && (line[0] <= ' ' || line[0] > '~' || line[len(line)-1] <= ' ' || line[len(line)-1] > '~') {
				line = bytes.TrimSpace(line)
			}
			if len(line) > 0 {
				if err := visit(number, line); err != nil {
					return fmt.Errorf("%s, line %d: %w", name, number, err)
				}
			}
		}
		if start > 0 {
			buffer = buffer[:copy(buffer, buffer[start:])]
		}
	}
	return nil
}

// grow makes room for one more item, if memory allows.
func grow[T any](ctx context.Context, s *[]T) error {
	if len(*s) < cap(*s) {
		return nil
	}
	var item T
	room := max(64, 2*len(*s))
	// The items are copied once more, when they are packed.
	if err := run.Reserve(ctx, 2*float64(room)*float64(unsafe.Sizeof(item)), "reading it", "split the data"); err != nil {
		return err
	}
	*s = append(make([]T, 0, room), *s...)
	return nil
}
