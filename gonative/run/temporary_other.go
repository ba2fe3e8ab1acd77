//go:build !windows

package run

import "os"

// createUnnamed removes the file's name at once, so that even a crash leaves nothing.
func createUnnamed(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "lemango-")
	if err == nil {
		_ = os.Remove(file.Name()) // the file is of use even if this fails
	}
	return file, err
}
