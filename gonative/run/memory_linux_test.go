package run

import (
	"errors"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/sys/unix"
)

func TestCgroupMemory(t *testing.T) {
	for want, files := range map[float64]map[string]string{
		650: { // version 2, limited by an ancestor
			"proc/self/cgroup":               "0::/a/b\n",
			"sys/fs/cgroup/a/b/memory.max":   "max\n",
			"sys/fs/cgroup/a/memory.max":     "1000\n",
			"sys/fs/cgroup/a/memory.current": "400\n",
			"sys/fs/cgroup/a/memory.stat":    "anon 350\ninactive_file 30\nactive_file 20\n",
		},
		100: { // version 2, throttled below its limit
			"proc/self/cgroup":             "0::/\n",
			"sys/fs/cgroup/memory.max":     "max\n",
			"sys/fs/cgroup/memory.high":    "500\n",
			"sys/fs/cgroup/memory.current": "400\n",
		},
		70: { // version 1 in a container, which sees its group as the root
			"proc/self/cgroup":                           "3:cpu:/x\n2:memory:/docker/x\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "100\n",
			"sys/fs/cgroup/memory/memory.usage_in_bytes": "30\n",
		},
	} {
		root := fstest.MapFS{}
		for name, text := range files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := cgroupMemory(root); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestUntouchedPagesAreNotFree(t *testing.T) {
	const size = 4 * Small
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Munmap(memory) }()
	expectAbout := func(want float64) {
		t.Helper()
		if got := untouched(); got > want || got < want-Small/2 {
			t.Errorf("%v bytes are untouched, not %v", got, want)
		}
	}
	forget, forgetAgain := Expect(memory), Expect(memory)
	expectAbout(size)
	clear(memory[:Small])
	expectAbout(size - Small)
	forget()
	forgetAgain()
	expectAbout(0)

	own := Make[float64](size) // too large to reuse anything
	expectAbout(8 * size)
	runtime.KeepAlive(own)
	runtime.GC()
	expectAbout(0)
}

func TestTempFile(t *testing.T) {
	for _, dir := range []string{t.TempDir(), "/dev/shm"} {
		file, err := CreateTemp(WithTempDir(WithMemory(t.Context(), Small), dir))
		if err != nil && dir == "/dev/shm" {
			t.Skip(err)
		} else if err != nil || filepath.Dir(file.Name()) != dir {
			t.Fatal(file, err)
		}
		_, err = file.WriteAt(make([]byte, 2*Small), 0)
		if refused := errors.Is(err, ErrTooLarge) && strings.Contains(err.Error(), "RAM disk"); refused != isRAMDisk(dir) {
			t.Errorf("writing in %s gave %v", dir, err)
		}
		_ = file.Close()
	}
}
