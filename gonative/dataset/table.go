package dataset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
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
			if line = bytes.TrimSpace(line); len(line) > 0 {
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

// table is a file of numbers with as many on each line.
type table[T int64 | float64] struct {
	name        string
	rows, width int
	data        []T
	jumps       [][2]int // (row, line) wherever blank lines came before a row
}

func (t *table[T]) row(i int) []T { return t.data[i*t.width:][:t.width] }

// errorf returns an error that names the line of a row.
func (t *table[T]) errorf(row int, format string, args ...any) error {
	line := row + 1
	for _, jump := range t.jumps {
		if jump[0] <= row {
			line = jump[1] + row - jump[0]
		}
	}
	return fmt.Errorf("%s, line %d: %s", t.name, line, fmt.Sprintf(format, args...))
}

// expect checks that a table, if it is there, has a row for each of n things.
func (t *table[T]) expect(n int, things, source string) error {
	if t == nil || t.rows == n {
		return nil
	}
	return t.errorf(min(t.rows, n), "the file has %d rows, but %s has %d %s", t.rows, source, n, things)
}

// readTable reads lines of numbers that commas, semicolons or else white space separate.
func readTable[T int64 | float64](ctx context.Context, name string, r io.Reader, parse func([]byte) (T, error)) (*table[T], error) {
	t, last := &table[T]{name: name}, 0
	return t, eachLine(ctx, name, r, func(number int, line []byte) error {
		before, separators := len(t.data), [2]byte{' ', '\t'}
		if bytes.IndexByte(line, ';') >= 0 {
			separators = [2]byte{';', ';'}
		} else if bytes.IndexByte(line, ',') >= 0 {
			separators = [2]byte{',', ','}
		}
		for len(line) > 0 {
			end := 0
			for end < len(line) && line[end] != separators[0] && line[end] != separators[1] {
				end++
			}
			field := bytes.TrimSpace(line[:end])
			line = line[min(end+1, len(line)):]
			if len(field) == 0 && (separators[0] == ' ' || len(bytes.Trim(line, ",; \t")) == 0) {
				continue
			}
			if n := len(field); n > 1 && field[0] == '"' && field[n-1] == '"' {
				field = field[1 : n-1]
			}
			x, err := parse(field)
			if err == nil {
				err = grow(ctx, &t.data)
			}
			if err != nil {
				return err
			}
			t.data = append(t.data, x)
		}
		switch width := len(t.data) - before; {
		case width == 0: // only separators, as spreadsheets write an empty row
			return nil
		case t.rows == 0:
			t.width = width
		case width != t.width:
			return fmt.Errorf("it has %d numbers, but the lines before it have %d", width, t.width)
		}
		if number != last+1 {
			if err := grow(ctx, &t.jumps); err != nil {
				return err
			}
			t.jumps = append(t.jumps, [2]int{t.rows, number})
		}
		t.rows, last = t.rows+1, number
		return nil
	})
}

func parseReal(field []byte) (float64, error) {
	x, err := strconv.ParseFloat(string(field), 64)
	if err != nil || math.IsNaN(x-x) {
		return 0, fmt.Errorf("%.40q is not a finite number such as -1234.5", string(field))
	}
	return x, nil
}

// parseWhole also takes forms such as +1 and 1.0.
func parseWhole(field []byte) (int64, error) {
	if n, err := strconv.Atoi(string(field)); err == nil {
		return int64(n), nil
	}
	x, err := parseReal(field)
	if err != nil || x != math.Trunc(x) || math.Abs(x) >= 1<<53 {
		return 0, fmt.Errorf("%.40q is not a whole number", string(field))
	}
	return int64(x), nil
}
