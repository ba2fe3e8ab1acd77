package model

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// replace has a file written beside path, which takes its place only once it is complete.
// A link is followed, and a file that exists keeps its permissions.
func replace(path string, write func(*os.File) error) error {
	target, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		target = path
	} else if err != nil {
		return err
	}
	old, _ := os.Stat(target)
	if old != nil && !old.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file, and would be replaced by one", path)
	}
	temporary := filepath.Join(filepath.Dir(target), ".lemango-"+rand.Text()+".part")
	err = create(temporary, old, write)
	if err == nil {
		err = os.Rename(temporary, target)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have come to be
	}
	var failed *fs.PathError
	if errors.As(err, &failed) {
		return &fs.PathError{Op: "save", Path: path, Err: failed.Err}
	}
	return err
}

func create(path string, like fs.FileInfo, write func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if like != nil {
		err = file.Chmod(like.Mode().Perm())
	}
	if err == nil {
		err = write(file)
	}
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
