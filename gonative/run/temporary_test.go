package run

import (
	"os"
	"testing"
)

func TestATempFileKeepsItsContentAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	file, err := CreateTemp(WithTempDir(t.Context(), dir))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.WriteAt([]byte("graph"), 1000); err != nil {
		t.Fatal(err)
	}
	content := make([]byte, 5)
	if _, err := file.ReadAt(content, 1000); err != nil || string(content) != "graph" {
		t.Errorf("read %q, %v", content, err)
	}
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}
