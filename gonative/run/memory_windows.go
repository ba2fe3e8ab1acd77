package run

import (
	"math"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

var globalMemoryStatus = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")

// memoryStatus is MEMORYSTATUSEX.
type memoryStatus struct {
	length, _   uint32
	_, physical uint64 // each pair is the total and what is available
	_, commit   uint64
	_, _, _     uint64
}

// systemMemory returns the lesser of the physical memory that is available and what the process
// may still commit, beyond which an allocation fails. Go can also reuse its free heap.
func systemMemory(free, _ float64) float64 {
	status := memoryStatus{length: uint32(unsafe.Sizeof(memoryStatus{}))}
	succeeded, _, _ := globalMemoryStatus.Call(uintptr(unsafe.Pointer(&status)))
	if succeeded == 0 {
		return math.Inf(1)
	}
	return min(float64(status.physical)-untouched(), float64(status.commit)) + free
}

// untouched returns the bytes of the expected arrays that are not in the working set.
func untouched() (bytes float64) {
	page := uintptr(os.Getpagesize())
	const stride = 64 // pages, of which one is looked at
	eachExpected(func(s span) {
		pages := make([]struct{ address, attributes uintptr }, s.bytes/(stride*page)) // PSAPI_WORKING_SET_EX_INFORMATION
		for i := range pages {
			pages[i].address = s.address + uintptr(i)*stride*page
		}
		size := uint32(len(pages)) * uint32(unsafe.Sizeof(pages[0]))
		if windows.QueryWorkingSetEx(windows.CurrentProcess(), uintptr(unsafe.Pointer(&pages[0])), size) != nil {
			return
		}
		for _, p := range pages {
			if !windows.PSAPI_WORKING_SET_EX_BLOCK(p.attributes).Valid() {
				bytes += float64(stride * page)
			}
		}
	})
	return bytes
}

func adviseHugePages([]byte) {}

func isRAMDisk(string) bool { return false }

func defaultTempDir() string { return os.TempDir() }
