package run

import (
	"testing"
	"testing/fstest"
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
