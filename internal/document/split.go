package document

import (
	"bytes"
	"iter"
)

const space = " \t\r\n"

// pieces yields the items of a list, or in turn the keys and values of an object,
// without the space around them. The text must be valid JSON.
func pieces(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, depth := 1, 0
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '"':
				i = closingQuote(text, i)
				continue
			case '[', '{':
				depth++
			case ']', '}':
				depth--
			}
			if depth < 0 || (depth == 0 && (text[i] == ',' || text[i] == ':')) {
				piece := bytes.Trim(text[start:i], space)
				if len(piece) > 0 && !yield(piece) {
					return
				}
				start = i + 1
			}
		}
	}
}

// closingQuote returns the place of the quote that ends the string which opens at i.
func closingQuote(text []byte, i int) int {
	for i++; text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i
}
