package bridge

import (
	"cmp"
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"lemango/gonative/run"
	"lemango/internal/document"
)

// A message is a request, a reply, a question or an answer.
type message struct {
	text   []byte
	arrays []document.Array
}

func newMessage(content any) (message, error) {
	text, arrays, err := document.Marshal(content)
	return message{text, arrays}, err
}

func (m message) into(pointer any) error { return document.Unmarshal(m.text, m.arrays, pointer) }

func (m message) bytes() (total float64) {
	for _, array := range m.arrays {
		total += float64(len(array.Bytes))
	}
	return total
}

// owned returns the message with its arrays copied into Go's memory.
func (m message) owned() message {
	copies := make([]document.Array, len(m.arrays))
	for i, array := range m.arrays {
		copies[i] = document.NewArray(array.Type, len(array.Bytes))
		copy(copies[i].Bytes, array.Bytes)
	}
	return message{m.text, copies}
}

// parseTable reads three words per array: its type, its address and its size in bytes.
// Only core/native.py writes them, from arrays that it holds.
func parseTable(table string) []document.Array {
	words := strings.Fields(table)
	arrays := make([]document.Array, len(words)/3)
	for i := range arrays {
		number, _ := strconv.ParseUint(words[3*i+1], 10, 64)
		size, _ := strconv.Atoi(words[3*i+2])
		arrays[i].Type = words[3*i]
		if address := uintptr(number); size > 0 {
			arrays[i].Bytes = unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
		}
	}
	return arrays
}

// formatTable writes what parseTable reads.
func formatTable(arrays []document.Array) string {
	words := make([]string, 0, 3*len(arrays))
	for _, array := range arrays {
		address := uintptr(unsafe.Pointer(unsafe.SliceData(array.Bytes)))
		words = append(words, array.Type, strconv.FormatUint(uint64(address), 10), strconv.Itoa(len(array.Bytes)))
	}
	return strings.Join(words, " ")
}

// failure describes an error as the Python exception to raise.
func failure(err error) map[string]any {
	var (
		path  *fs.PathError
		errno syscall.Errno
	)
	status := run.StatusOf(err)
	if status == run.FileError && errors.As(err, &path) && errors.As(err, &errno) {
		return map[string]any{"error": "OSError", "errno": int(errno), "path": path.Path}
	}
	exceptions := map[run.Status]string{run.BadInput: "ValueError", run.TooLarge: "MemoryError", run.FileError: "OSError"}
	return map[string]any{"error": cmp.Or(exceptions[status], "RuntimeError"), "message": err.Error()}
}
