package fold_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"lemango/gonative/fold"
)

func ExampleDeal() {
	folds, _ := fold.Deal([]int32{-1, -1, 1, 1, 1, 1}, []int32{7, 8, 7, 7, 8, 8}, 2, 0)
	fmt.Println(folds[0] == folds[2], folds[0] == folds[1])
	// Output: true false
}

// sample returns 600 rows in strata of very different sizes, and groups of about four.
func sample(seed uint64) (strata, groups []int32) {
	random := rand.New(rand.NewPCG(seed, 1))
	for range 600 {
		strata = append(strata, int32(random.ExpFloat64())-1)
		groups = append(groups, random.Int32N(150)*3)
	}
	return strata, groups
}

// spread returns by how much the folds differ in the number of rows that keep accepts.
func spread(folds []int32, k int, keep func(i int) bool) int {
	sizes := make([]int, k)
	for i, f := range folds {
		if keep(i) {
			sizes[f]++
		}
	}
	return slices.Max(sizes) - slices.Min(sizes)
}

func TestFoldsAreEvenAndGroupsWhole(t *testing.T) {
	for seed := range uint64(20) {
		strata, groups := sample(seed)
		for slack, groups := range map[int][]int32{1: nil, 8: groups} {
			folds, err := fold.Deal(strata, groups, 7, seed)
			if err != nil {
				t.Fatal(err)
			}
			if got := spread(folds, 7, func(int) bool { return true }); got > slack {
				t.Errorf("seed %d: the sizes differ by %d", seed, got)
			}
			for stratum := int32(-1); stratum < 8; stratum++ {
				if got := spread(folds, 7, func(i int) bool { return strata[i] == stratum }); got > slack {
					t.Errorf("seed %d: the counts of stratum %d differ by %d", seed, stratum, got)
				}
			}
			for i, group := range groups {
				if folds[i] != folds[slices.Index(groups, group)] {
					t.Fatalf("seed %d: group %d is split", seed, group)
				}
			}
			if other, _ := fold.Deal(strata, groups, 7, seed+1); slices.Equal(folds, other) {
				t.Errorf("seeds %d and %d give the same folds", seed, seed+1)
			}
		}
	}
}

func TestHoldOutKeepsGroupsAndEveryStratum(t *testing.T) {
	for seed := range uint64(20) {
		strata, groups := sample(seed)
		for slack, groups := range map[int][]int32{0: nil, 3: groups} {
			train, held, err := fold.HoldOut(strata, groups, 0.2, seed)
			if err != nil {
				t.Fatal(err)
			}
			all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(train, held))))
			if len(all) != 600 || len(train)+len(held) != 600 || max(len(held)-120, 120-len(held)) > slack {
				t.Errorf("seed %d: %d rows train and %d are held out", seed, len(train), len(held))
			}
			for _, i := range held {
				if !slices.ContainsFunc(train, func(j int) bool { return strata[j] == strata[i] }) {
					t.Fatalf("seed %d: no row of stratum %d trains", seed, strata[i])
				}
				if groups != nil && slices.ContainsFunc(train, func(j int) bool { return groups[j] == groups[i] }) {
					t.Fatalf("seed %d: group %d is split", seed, groups[i])
				}
			}
		}
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	_, noFolds := fold.Deal([]int32{0}, nil, 0, 0)
	_, shortGroups := fold.Deal([]int32{0, 0}, []int32{0}, 2, 0)
	_, _, everything := fold.HoldOut([]int32{0}, nil, 1, 0)
	if noFolds == nil || shortGroups == nil || everything == nil {
		t.Error(noFolds, shortGroups, everything)
	}
}
