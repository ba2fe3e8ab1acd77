package color_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"lemango/gonative/color"
)

func TestMixIsSplitMix64(t *testing.T) {
	if got := color.Mix(0); got != 0xe220a8397b1dcdaf { // the generator's first output for the seed 0
		t.Errorf("Mix(0) = %#x", got)
	}
}

func TestTableNumbersInOrderOfAppearance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var table color.Table
	for _, distinct := range []uint64{1, 7, 100_000, 30} {
		table.Reset()
		want := map[uint64]int{}
		for range 20 {
			keys := make([]uint64, random.IntN(9000))
			for i := range keys {
				keys[i] = random.Uint64N(distinct) * 0x9e3779b97f4a7c15 // 0 is a key like any other
			}
			ids := make([]int32, len(keys))
			table.Number(keys, ids)
			for i, key := range keys {
				if _, ok := want[key]; !ok {
					want[key] = len(want)
				}
				if int(ids[i]) != want[key] || table.Find(key) != want[key] || table.Keys[ids[i]] != key {
					t.Fatalf("key %#x has number %d, not %d", key, ids[i], want[key])
				}
			}
		}
		if table.Find(12345) != -1 || table.Distinct(slices.Clone(table.Keys)) != len(want) {
			t.Errorf("the table of %d keys has other keys", len(want))
		}
	}
}
