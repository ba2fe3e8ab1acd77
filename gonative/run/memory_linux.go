package run

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// systemMemory returns the least of what the machine, the control groups and
// the resource limits leave. Go can also reuse its free heap, which is
// resident, and its released heap, which holds only address space.
func systemMemory(free, released float64) float64 {
	root := os.DirFS("/")
	bytes := min(1024*number(root, "proc/meminfo", "MemAvailable:", math.Inf(1)), cgroupMemory(root)) + free
	for resource, used := range map[int]string{unix.RLIMIT_AS: "VmSize:", unix.RLIMIT_DATA: "VmData:"} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil && limit.Cur != unix.RLIM_INFINITY {
			const slack = 256 << 20 // the heap grows by arenas, and new threads need stacks
			bytes = min(bytes, float64(limit.Cur)-1024*number(root, "proc/self/status", used, 0)+free+released-slack)
		}
	}
	return bytes
}

// cgroupMemory returns the least headroom of the process's control group and
// its ancestors. Cached file pages count as free, as the kernel reclaims them.
func cgroupMemory(root fs.FS) float64 {
	bytes := math.Inf(1)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		var mount, limit, usage, prefix string
		switch {
		case len(fields) < 3:
			continue
		case fields[1] == "": // version 2
			mount, limit, usage = "sys/fs/cgroup", "memory.max", "memory.current"
		case strings.Contains(fields[1], "memory"):
			mount, limit, usage, prefix = "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"
		default:
			continue
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			read := func(file, key string, otherwise float64) float64 {
				return number(root, path.Join(mount, group, file), key, otherwise)
			}
			if most := read(limit, "", math.Inf(1)); most < 1<<62 {
				cached := read("memory.stat", prefix+"inactive_file ", 0) + read("memory.stat", prefix+"active_file ", 0)
				bytes = min(bytes, most-read(usage, "", 0)+cached)
			}
			if group == "/" {
				break
			}
		}
	}
	return bytes
}

// number returns the number that follows key at the start of a line of file.
func number(root fs.FS, file, key string, otherwise float64) float64 {
	text, _ := fs.ReadFile(root, file)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, key); ok {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			if x, err := strconv.ParseFloat(word, 64); err == nil {
				return x
			}
		}
	}
	return otherwise
}

// adviseHugePages takes memory that starts on a page, as large allocations do.
func adviseHugePages(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // mere advice, which some kernels do not take
}
