package dataset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"lemango/gonative/run"
)

var errRagged = errors.New("rows differ in length")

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

// readTable reads lines of numbers from a file of so many bytes.
func readTable[T int64 | float64](ctx context.Context, name string, r io.Reader, size float64, parse func([]byte) (T, error)) (*table[T], error) {
	t, last, read := &table[T]{name: name}, 0, 0
	return t, eachLine(ctx, name, r, func(number int, line []byte) error {
		before := len(t.data)
		if read += len(line) + 1; before+len(line) > cap(t.data) {
			// Aim for the whole file, so as not to copy it again and again.
			room := float64(2*before + len(line))
			if read > 1<<16 {
				room = max(1.25*float64(before), 1.1*float64(before)*size/float64(read)) + float64(len(line))
			}
			if err := run.Reserve(ctx, 16*room, "reading it", "split the data"); err != nil {
				return err
			}
			t.data = append(run.Make[T](int(room))[:0], t.data...)
		}
		if !t.appendPlain(line) {
			if err := t.appendAny(line, parse); err != nil {
				return err
			}
		}
		switch width := len(t.data) - before; {
		case width == 0: // only separators, as spreadsheets write an empty row
			return nil
		case t.rows == 0:
			t.width = width
		case width != t.width:
			return fmt.Errorf("%w: it has %d numbers, but the lines before it have %d", errRagged, width, t.width)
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

// appendPlain reads a line in the format's own spelling, such as "12, -0.5", in
// one pass, and otherwise reports false. Up to 15 digits and their power of ten
// are exact in a float64, so their quotient is correctly rounded.
func (t *table[T]) appendPlain(line []byte) bool {
	data := t.data
	for i := 0; ; i++ {
		for i < len(line) && line[i] == ' ' {
			i++
		}
		negative := i < len(line) && line[i] == '-'
		if negative {
			i++
		}
		first, point, digits := i, -1, int64(0)
		for ; i < len(line); i++ {
			if d := line[i] - '0'; d <= 9 {
				digits = 10*digits + int64(d)
			} else if line[i] == '.' && point < 0 && i > first && T(1)/2 != 0 {
				point = i
			} else {
				break
			}
		}
		if i == first || i-first > 15 || i < len(line) && line[i] != ',' {
			return false
		}
		x := T(digits)
		if point >= 0 {
			x /= T(math.Pow10(i - point - 1))
		}
		if negative {
			x = -x
		}
		if data = append(data, x); i == len(line) {
			t.data = data
			return true
		}
	}
}

// appendAny reads numbers that semicolons, or else commas, or else white space separate.
func (t *table[T]) appendAny(line []byte, parse func([]byte) (T, error)) error {
	fields := bytes.FieldsSeq(line)
	for _, separator := range [][]byte{{','}, {';'}} {
		if bytes.Contains(line, separator) {
			fields = bytes.SplitSeq(bytes.TrimRight(line, ",; \t"), separator)
		}
	}
	if len(bytes.Trim(line, ",; \t")) == 0 {
		return nil
	}
	for field := range fields {
		field = bytes.TrimSpace(field)
		if n := len(field); n > 1 && field[0] == '"' && field[n-1] == '"' {
			field = field[1 : n-1]
		}
		x, err := parse(field)
		if err != nil {
			return err
		}
		t.data = append(t.data, x)
	}
	return nil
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
