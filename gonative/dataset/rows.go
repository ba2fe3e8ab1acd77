package dataset

import (
	"bytes"
	"strconv"
)

// IntegerRows returns the lines of a TU file, with width ≥ 1 numbers on each.
func IntegerRows(values []int64, width int) []byte {
	return formatRows(values, width, func(text []byte, x int64) []byte { return strconv.AppendInt(text, x, 10) })
}

// RealRows is [IntegerRows] for real numbers. They read back exactly, and never look like integers.
func RealRows(values []float64, width int) []byte {
	return formatRows(values, width, func(text []byte, x float64) []byte {
		start := len(text)
		text = strconv.AppendFloat(text, x, 'g', -1, 64)
		if !bytes.ContainsAny(text[start:], ".eNI") {
			text = append(text, ".0"...)
		}
		return text
	})
}

func formatRows[T any](values []T, width int, appendOne func([]byte, T) []byte) []byte {
	text := make([]byte, 0, 10*len(values))
	for i, x := range values {
		text = appendOne(text, x)
		if (i+1)%width == 0 {
			text = append(text, '\n')
		} else {
			text = append(text, ", "...)
		}
	}
	return text
}
