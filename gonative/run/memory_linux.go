package run

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// systemMemory returns the least of what the machine, the control groups and
// the resource limits leave. Go can also reuse its free heap, which is
// resident, and its released heap, which holds only address space.
func systemMemory(free, released float64) float64 {
	root := os.DirFS("/")
	bytes := min(1024*number(root, "proc/meminfo", "MemAvailable:", math.Inf(1)), cgroupMemory(root)) + free - untouched()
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
		var mount, limit, throttle, usage, prefix string
		switch {
		case len(fields) < 3:
			continue
		case fields[1] == "": // version 2
			mount, limit, throttle, usage = "sys/fs/cgroup", "memory.max", "memory.high", "memory.current"
		case strings.Contains(fields[1], "memory"):
			mount, limit, usage, prefix = "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"
		default:
			continue
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			read := func(file, key string, otherwise float64) float64 {
				return number(root, path.Join(mount, group, file), key, otherwise)
			}
			// Beyond memory.high a process is not killed, but slowed to a crawl.
			if most := min(read(limit, "", math.Inf(1)), read(throttle, "", math.Inf(1))); most < 1<<62 {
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

// untouched returns the bytes that [Expect] has listed and that are not yet resident.
func untouched() (bytes float64) {
	page := uintptr(os.Getpagesize())
	eachExpected(func(s span) {
		first := s.address / page * page
		resident := make([]byte, (s.address+s.bytes-first+page-1)/page)
		_, _, errno := unix.Syscall(unix.SYS_MINCORE, first, uintptr(len(resident))*page, uintptr(unsafe.Pointer(&resident[0])))
		if errno != 0 { // it has just been freed
			return
		}
		missing := 0
		for _, flags := range resident {
			missing += int(^flags & 1)
		}
		bytes += float64(missing) * float64(page)
	})
	return bytes
}

func isRAMDisk(dir string) bool {
	var system unix.Statfs_t
	return unix.Statfs(dir, &system) == nil && (uint32(system.Type) == unix.TMPFS_MAGIC || uint32(system.Type) == unix.RAMFS_MAGIC)
}

// defaultTempDir passes over /tmp where that is a RAM disk, as on many distributions.
func defaultTempDir() string {
	if isRAMDisk("/tmp") && !isRAMDisk("/var/tmp") && unix.Access("/var/tmp", unix.W_OK) == nil {
		return "/var/tmp"
	}
	return "/tmp"
}

// adviseHugePages takes memory that starts on a page, as large allocations do.
func adviseHugePages(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // mere advice, which some kernels do not take
}
