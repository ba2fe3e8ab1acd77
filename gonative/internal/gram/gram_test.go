package gram

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"lemango/gonative/color"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/internal/simd"
	"lemango/gonative/run"
)

// randomRows draws colours of every frequency, with counts that a float32 or a uint32 cannot hold.
func randomRows(n, width int, seed uint64) []color.Counts {
	random, rows := rand.New(rand.NewPCG(seed, 0)), make([]color.Counts, n)
	for i := range rows {
		for c := 0; c < 6000 && i != 3; c++ {
			if random.Float64()*float64(c) > 300 {
				continue
			}
			rows[i].Keys, rows[i].Weights = append(rows[i].Keys, color.Mix(uint64(c))), append(rows[i].Weights, uint16(1+c%3))
			for range width {
				count := 1 + random.IntN(5)
				if c == 900 {
					count += 1 << 24
				} else if c == 1000 && i == 0 && seed == 1 {
					count = 1 << 33
				}
				rows[i].Values = append(rows[i].Values, float64(count))
			}
		}
	}
	return rows
}

func plainProduct(left, right []color.Counts, width int, join func(a, b []float64) float64) (out []float64) {
	for _, a := range left {
		places := map[uint64]int{}
		for i, key := range a.Keys {
			places[key] = i
		}
		for _, b := range right {
			var sum float64
			for j, key := range b.Keys {
				if i, ok := places[key]; ok {
					sum += float64(a.Weights[i]) * join(a.Values[i*width:][:width], b.Values[j*width:][:width])
				}
			}
			out = append(out, sum)
		}
	}
	return out
}

// collect returns a whole matrix, which is a square if it has a diagonal.
func collect(t *testing.T, bands Bands, rows, columns int, diagonal []float64) []float64 {
	out := slices.Repeat([]float64{math.NaN()}, rows*columns)
	for top := 0; top < rows; top += BandRows {
		b := Band{Top: top, Bottom: min(rows, top+BandRows), Width: columns}
		if diagonal != nil {
			b.Width = b.Bottom
		}
		b.Data = make([]float64, (b.Bottom-top)*b.Width)
		graphtest.Check(t, bands(t.Context(), b))
		for i := top; i < b.Bottom; i++ {
			copy(out[i*columns:], b.Row(i))
			if diagonal != nil {
				out[i*columns+i] = diagonal[i]
			}
		}
		if diagonal != nil {
			Mirror(out, rows, top, b.Bottom)
		}
	}
	return out
}

func TestProductsAgreeWithThePlainSum(t *testing.T) {
	transport := func(gap float64) func(a, b []float64) float64 {
		return func(a, b []float64) float64 {
			m, n := a[0]+a[1], b[0]+b[1]
			return m * n * math.Exp(-gap*math.Abs(a[0]/m-b[0]/n))
		}
	}
	best := simd.Level
	defer func() { simd.Level = best }()
	for name, c := range map[string]struct {
		join      Join
		plain     func(a, b []float64) float64
		tolerance float64
	}{
		"product":   {Product(), func(a, b []float64) float64 { return a[0] * b[0] }, 0},
		"minimum":   {Minimum(), func(a, b []float64) float64 { return min(a[0], b[0]) }, 0},
		"transport": {Transport([]float64{3}), transport(3), 1e-12},
		"steep":     {Transport([]float64{900}), transport(900), 1e-12},
	} {
		fitted, fresh := randomRows(75, c.join.width(), 1), randomRows(11, c.join.width(), 2)
		square, cross := plainProduct(fitted, fitted, c.join.width(), c.plain), plainProduct(fresh, fitted, c.join.width(), c.plain)
		equal := func(x, y float64) bool { return math.Abs(x-y) <= c.tolerance*y || y > 1<<53 && math.Abs(x/y-1) < 1e-13 }
		for level := simd.Plain; level <= best; level++ {
			for _, memory := range []float64{1e10, 1e6} {
				t.Run(fmt.Sprintf("%s/level=%d/memory=%g", name, level, memory), func(t *testing.T) {
					simd.Level = level
					ctx := run.WithWorkers(run.WithMemory(t.Context(), memory), 3)
					fill := func(rows []color.Counts) *Store {
						s := NewStore(ctx, NewBudget(ctx, len(rows)), len(rows), c.join)
						graphtest.Check(t, run.Each(ctx, len(rows), func() func(int) error {
							w := s.Writer()
							return func(i int) error {
								if err := w.Begin(i); err != nil {
									return err
								}
								return w.Add(&rows[i])
							}
						}))
						graphtest.Check(t, s.Finish())
						t.Cleanup(s.Close)
						return s
					}
					s := fill(fitted)
					if tight := memory == 1e6; (s.file != nil) != tight || (len(s.passes()) > 2) != tight {
						t.Fatalf("there are %d passes, and the file is %v", len(s.passes())-1, s.file)
					}
					bands, err := s.Square(ctx)
					graphtest.Check(t, err)
					if !slices.EqualFunc(collect(t, bands, len(fitted), len(fitted), s.Self), square, equal) {
						t.Error("the square matrix differs")
					}
					ix, err := s.Index(ctx)
					graphtest.Check(t, err)
					bands, err = ix.Cross(ctx, fill(fresh))
					graphtest.Check(t, err)
					if !slices.EqualFunc(collect(t, bands, len(fresh), len(fitted), nil), cross, equal) {
						t.Error("the matrix of new rows differs")
					}
				})
			}
		}
	}
}
