package run

import (
	"os"

	"golang.org/x/sys/unix"
)

// systemMemory returns three quarters of the installed memory.
func systemMemory(_, _ float64) float64 {
	bytes, _ := unix.SysctlUint64("hw.memsize")
	return 0.75 * float64(bytes)
}

func adviseHugePages([]byte) {}

func isRAMDisk(string) bool { return false }

func defaultTempDir() string { return os.TempDir() }
