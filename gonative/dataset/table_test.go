package dataset

import (
	"slices"
	"testing"
)

func checkPlain[T int64 | float64](t *testing.T, line []byte, parse func([]byte) (T, error)) {
	var fast, general table[T]
	if fast.appendPlain(line) && (general.appendAny(line, parse) != nil || !slices.Equal(fast.data, general.data)) {
		t.Errorf("%q gives %v, not %v", line, fast.data, general.data)
	}
}

func FuzzPlainLines(f *testing.F) {
	for _, line := range []string{"1, 2", "-0.1,3.", "0.123456789012, 99999999.999999", "1234567890123456789", "1,", "-", "1.2.3", "1e3"} {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		checkPlain(t, line, parseWhole)
		checkPlain(t, line, parseReal)
	})
}
