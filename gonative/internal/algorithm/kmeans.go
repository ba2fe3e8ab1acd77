package algorithm

import (
	"context"
	"math"
)

// ClusterStarts solves k-means exactly for distinct, ordered values with the
// given masses, and returns the index at which each cluster starts.
//
// Clusters on a line are intervals, so the best cost of i values in c clusters
// extends that of fewer values in c−1. The best split moves right as i does,
// which lets divide and conquer fill a layer in time O(n log n).
func ClusterStarts(ctx context.Context, values, masses []float64, k int) []int {
	n := len(values)
	mass, sum, squares := make([]float64, n+1), make([]float64, n+1), make([]float64, n+1)
	span := math.Abs(values[n-1]/2 - values[0]/2)
	for i, value := range values {
		x := (value/2 - values[n/2]/2) / max(span, math.SmallestNonzeroFloat64)
		mass[i+1], sum[i+1], squares[i+1] = mass[i]+masses[i], sum[i]+masses[i]*x, squares[i]+masses[i]*x*x
	}
	spread := func(lo, hi int) float64 {
		s := sum[hi] - sum[lo]
		return squares[hi] - squares[lo] - s*s/(mass[hi]-mass[lo])
	}
	before, best, splits := make([]float64, n+1), make([]float64, n+1), make([][]int32, k)
	for i := 1; i <= n; i++ {
		best[i] = spread(0, i)
	}
	for c := 1; c < k; c++ {
		before, best, splits[c] = best, before, make([]int32, n+1)
		var fill func(lo, hi, first, last int)
		fill = func(lo, hi, first, last int) {
			if lo > hi || ctx.Err() != nil {
				return
			}
			i, split := (lo+hi)/2, first
			best[i] = math.Inf(1)
			for s := first; s <= min(last, i-1); s++ {
				if cost := before[s] + spread(s, i); cost < best[i] {
					best[i], split = cost, s
				}
			}
			splits[c][i] = int32(split)
			fill(lo, i-1, first, split)
			fill(i+1, hi, split, last)
		}
		fill(c+1, n, c, n-1)
	}
	starts := make([]int, k)
	for c, end := k-1, n; c > 0; c-- {
		end = int(splits[c][end])
		starts[c] = end
	}
	return starts
}
