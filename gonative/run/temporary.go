package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
)

// WithTempDir makes the work under ctx take dir, even if that is empty, for the value
// of TMPDIR. In a library, Go's copy of the environment misses later changes.
func WithTempDir(ctx context.Context, dir string) context.Context {
	return context.WithValue(ctx, tempDirKey, dir)
}

// TempFile is a file for what does not fit in memory. It is gone once it is closed.
type TempFile struct {
	*os.File
	inMemory *Ledger // if the folder is a RAM disk
}

// CreateTemp makes a file in TMPDIR or, without one, in the system's temporary folder,
// preferring one that is on a disk.
func CreateTemp(ctx context.Context) (*TempFile, error) {
	dir, given := ctx.Value(tempDirKey).(string)
	if !given {
		dir = os.Getenv("TMPDIR")
	}
	dir = cmp.Or(dir, defaultTempDir())
	file, err := createUnnamed(dir)
	if err != nil {
		return nil, err
	}
	f := &TempFile{File: file}
	if isRAMDisk(dir) {
		ledger := NewLedger(ctx, 0.5, fmt.Sprintf("a temporary file in %s, which is a RAM disk,", dir), "it must be on a disk")
		f.inMemory = &ledger
	}
	return f, nil
}

// WriteAt refuses to fill the memory through a RAM disk.
func (f *TempFile) WriteAt(content []byte, offset int64) (int, error) {
	if f.inMemory != nil {
		if err := f.inMemory.Add(len(content)); err != nil {
			return 0, err
		}
	}
	return f.File.WriteAt(content, offset)
}
