//go:build !linux && !darwin && !windows

package run

import "os"

// systemMemory assumes 8 GiB where the system is not asked. [WithMemory] overrides it.
func systemMemory(_, _ float64) float64 { return 8 << 30 }

func adviseHugePages([]byte) {}

func isRAMDisk(string) bool { return false }

func defaultTempDir() string { return os.TempDir() }
