// Package fold divides rows for cross-validation and for validation.
//
// Each row has a stratum, such as its class, and may have a group. Every stratum is
// spread as evenly as possible, however small it is, and the rows of a group stay
// together. Any numbers may name them; without strata, give all rows the same.
package fold

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Deal gives each row one of k folds, numbered from 0. With fewer groups than
// folds each group gets its own, and the last folds stay empty. If groups is nil,
// each row is its own group.
//
// The groups are placed from the largest down, each in the fold that has the least
// of its strata so far. For n rows that takes O(n·log n + n·k) time.
func Deal(strata, groups []int32, k int, seed uint64) ([]int32, error) {
	if k < 1 {
		return nil, fmt.Errorf("there must be at least one fold, not %d", k)
	}
	units, err := shuffled(strata, groups, seed)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(units, func(a, b []int) int { return cmp.Compare(len(b), len(a)) })

	folds := make([]int32, len(strata))
	if len(units) == len(strata) || k >= len(units) { // taking turns is as even as can be
		for place, rows := range units {
			for _, i := range rows {
				folds[i] = int32(place % k)
			}
		}
		return folds, nil
	}

	totals := count(strata)
	shares := make(map[int32][]float64) // how much of a stratum each fold has
	for stratum := range totals {
		shares[stratum] = make([]float64, k)
	}
	sizes, crowding := make([]int, k), make([]float64, k)
	for _, rows := range units {
		clear(crowding)
		for _, i := range rows {
			for f, share := range shares[strata[i]] {
				crowding[f] += share
			}
		}
		best := 0
		for f := range k {
			if cmp.Or(cmp.Compare(crowding[f], crowding[best]), cmp.Compare(sizes[f], sizes[best])) < 0 {
				best = f
			}
		}
		sizes[best] += len(rows)
		for _, i := range rows {
			folds[i] = int32(best)
			shares[strata[i]][best] += 1 / float64(totals[strata[i]])
		}
	}
	return folds, nil
}

// HoldOut sets about a fraction of the rows aside, and leaves every stratum a row
// to train on. Both lists are in increasing order. Nothing is held out if even the
// smallest group is more than twice what was asked for.
func HoldOut(strata, groups []int32, fraction float64, seed uint64) (train, held []int, err error) {
	if !(fraction >= 0 && fraction < 1) {
		return nil, nil, fmt.Errorf("the fraction to hold out must be at least 0 and less than 1, not %v", fraction)
	}
	units, err := shuffled(strata, groups, seed)
	if err != nil {
		return nil, nil, err
	}
	left := count(strata)
	take := func(rows []int) bool {
		for _, i := range rows {
			left[strata[i]]--
		}
		if !slices.ContainsFunc(rows, func(i int) bool { return left[strata[i]] == 0 }) {
			held = append(held, rows...)
			return true
		}
		for _, i := range rows {
			left[strata[i]]++
		}
		return false
	}
	// A group is taken if that brings the count nearer to what is due of the rows seen.
	// Those passed over are offered once more, when all is due.
	seen := 0
	for range 2 {
		var passed [][]int
		for _, rows := range units {
			seen = min(seen+len(rows), len(strata))
			due := fraction*float64(seen) - float64(len(held))
			if due < float64(len(rows))/2 || !take(rows) {
				passed = append(passed, rows)
			}
		}
		units = passed
	}
	train = slices.Concat(units...)
	slices.Sort(train)
	slices.Sort(held)
	return train, held, nil
}

// shuffled returns the rows of each group. The groups are ordered by the stratum
// of their first row, and otherwise at random.
func shuffled(strata, groups []int32, seed uint64) ([][]int, error) {
	if groups != nil && len(groups) != len(strata) {
		return nil, fmt.Errorf("groups must have an entry for each of the %d rows, but has %d", len(strata), len(groups))
	}
	var units [][]int
	places := make(map[int32]int)
	for i := range strata {
		if groups == nil {
			units = append(units, []int{i})
			continue
		}
		if _, known := places[groups[i]]; !known {
			places[groups[i]] = len(units)
			units = append(units, nil)
		}
		place := places[groups[i]]
		units[place] = append(units[place], i)
	}
	random := rand.New(rand.NewPCG(seed, 0x666f6c64))
	random.Shuffle(len(units), func(a, b int) { units[a], units[b] = units[b], units[a] })
	slices.SortStableFunc(units, func(a, b []int) int { return cmp.Compare(strata[a[0]], strata[b[0]]) })
	return units, nil
}

func count(strata []int32) map[int32]int {
	totals := make(map[int32]int)
	for _, stratum := range strata {
		totals[stratum]++
	}
	return totals
}
