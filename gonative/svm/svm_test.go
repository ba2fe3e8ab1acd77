package svm_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"lemango/gonative/calibrate"
	"lemango/gonative/dataset"
	"lemango/gonative/feature"
	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/kernel"
	"lemango/gonative/run"
	"lemango/gonative/svm"
)

var cs = []float64{0.001, 0.01, 0.1, 1, 10, 100, 1000}

func classesOf(d *dataset.Dataset) (classes []int32) {
	least := d.Targets.Data[0]
	for _, y := range d.Targets.Data {
		least = min(least, y)
	}
	for _, y := range d.Targets.Data {
		classes = append(classes, int32(y-least))
	}
	return classes
}

func ExampleTask_Fit() {
	ctx, data := context.Background(), dataset.CSL()
	gram, _ := kernel.New(&feature.KDisc{Radius: 4}).Matrix(ctx, data.Graphs)
	matrix, _ := svm.NewMatrix(ctx, gram.RawMatrix().Data, data.Graphs.Len())
	task := svm.Task{Matrix: matrix, Classes: classesOf(data), Cs: []float64{1, 10}}
	models, _ := task.Fit(ctx, svm.Folds(task.Classes, 5))
	class, _ := models[0].Predict(gram.RawRowView(149), nil)
	fmt.Println(models[0].Scores, class)
	// Output: [1 1] 9
}

// noisy returns a Gaussian kernel on points whose classes overlap.
func noisy(t *testing.T, n, classes int) (*svm.Task, []float64) {
	random, points, task := rand.New(rand.NewPCG(1, 2)), make([]complex128, n), &svm.Task{Cs: cs}
	for i := range points {
		points[i] = complex(random.NormFloat64()+float64(i%classes), random.NormFloat64())
		task.Classes = append(task.Classes, int32(i%classes))
	}
	gram := make([]float64, n*n)
	for i := range gram {
		d := points[i/n] - points[i%n]
		gram[i] = float64(float32(math.Exp(-real(d)*real(d) - imag(d)*imag(d))))
	}
	var err error
	task.Matrix, err = svm.NewMatrix(t.Context(), gram, n)
	graphtest.Check(t, err)
	return task, gram
}

func TestSolutionsAreOptimal(t *testing.T) {
	const n = 400
	task, gram := noisy(t, n, 2)
	task.Weights = []float64{1, 3}
	for last := range cs {
		task.Cs = cs[max(0, last-2) : last+1]
		models, err := task.Fit(t.Context(), svm.Folds(task.Classes, 3))
		graphtest.Check(t, err)
		m, alpha, balance := models[0], make([]float64, n), 0.0
		for s, i := range m.Machines[0].Support {
			alpha[i] = math.Abs(m.Machines[0].Coefficients[s])
			balance += m.Machines[0].Coefficients[s]
		}
		if math.Abs(balance) > 1e-9*m.C {
			t.Errorf("C=%g: the coefficients add up to %g", m.C, balance)
		}
		for i, class := range task.Classes { // the conditions of Karush, Kuhn and Tucker
			var decision [1]float64
			graphtest.Check(t, m.Decide(gram[i*n:][:n], decision[:]))
			margin, bound := decision[0]*float64(1-2*class), m.C*task.Weights[class]
			if alpha[i] > bound || alpha[i] < bound && margin < 1-2e-3 || alpha[i] > 0 && margin > 1+2e-3 {
				t.Fatalf("C=%g: row %d has alpha %g and margin %g", m.C, i, alpha[i], margin)
			}
		}
	}
}

func TestNeitherThreadsNorHeldOutClassesMatter(t *testing.T) {
	task, _ := noisy(t, 150, 5)
	folds := svm.Folds(task.Classes, 4)
	for i := range 40 {
		folds[i] = -1
	}
	want, err := task.Fit(run.WithWorkers(t.Context(), 1), folds)
	graphtest.Check(t, err)
	clear(task.Classes[:40])
	got, err := task.Fit(run.WithWorkers(t.Context(), 4), folds)
	if graphtest.Check(t, err); !reflect.DeepEqual(got, want) {
		t.Error("the models differ")
	}
}

func TestMatricesThatAreNoKernelsEnd(t *testing.T) {
	for name, entry := range map[string]func(i, j int) float64{
		"zero":       func(int, int) float64 { return 0 },
		"constant":   func(int, int) float64 { return 1 },
		"indefinite": func(i, j int) float64 { return math.Sin(float64(i*j + i + j)) },
	} {
		task, gram := noisy(t, 60, 3)
		for i := range gram {
			gram[i] = entry(i/60, i%60)
		}
		task.Matrix, _ = svm.NewMatrix(t.Context(), gram, 60)
		models, err := task.Fit(t.Context(), svm.Folds(task.Classes, 3))
		if graphtest.Check(t, err); math.IsNaN(models[0].Machines[0].Intercept - models[0].Machines[0].Intercept) {
			t.Errorf("%s: the intercept is not finite", name)
		}
	}
}

func TestRowsLeftOutChangeNothing(t *testing.T) {
	for _, classes := range []int{2, 3} {
		const n, kept = 900, 420 // the pairs of the part span its matrix, and those of the whole do not
		task, gram := noisy(t, n, classes)
		part, _ := noisy(t, kept, classes)
		folds := svm.Folds(part.Classes, 5)
		want, err := part.Fit(t.Context(), folds)
		graphtest.Check(t, err)
		got, err := task.Fit(t.Context(), slices.Concat(folds, slices.Repeat([]int32{-1}, n-kept)))
		graphtest.Check(t, err)
		if !reflect.DeepEqual(got[0].Machines, want[0].Machines) || !slices.Equal(got[0].Scores, want[0].Scores) {
			t.Errorf("%d classes: the models differ", classes)
		}
		for i := range n {
			decisions, scores := make([]float64, len(got[0].Machines)), make([]float64, calibrate.Scores(classes))
			class, err := got[0].Predict(gram[i*n:][:n], decisions)
			graphtest.Check(t, err)
			svm.ClassScores(scores, decisions, classes)
			if answers, _ := got[0].Calibration.Apply(scores); answers.Classes[0] != class {
				t.Fatalf("row %d is of class %d, but has the probabilities %v", i, class, answers.Probabilities)
			}
		}
	}
}

func TestScoresAreThoseOfAModelPerFold(t *testing.T) {
	const n = 600
	for _, classes := range []int{2, 5} {
		task, gram := noisy(t, n, classes)
		folds := svm.Folds(task.Classes, 6)
		models, err := task.Fit(t.Context(), folds)
		graphtest.Check(t, err)
		var plain []float64
		for _, c := range cs {
			task.Cs = []float64{c}
			right := 0.0
			for fold := range int32(6) {
				split := make([]int32, n)
				for i := range split {
					if folds[i] == fold {
						split[i] = -1
					}
				}
				one, err := task.Fit(t.Context(), split)
				graphtest.Check(t, err)
				for i := range n {
					if class, _ := one[0].Predict(gram[i*n:][:n], nil); split[i] < 0 && class == task.Classes[i] {
						right++
					}
				}
			}
			plain = append(plain, right/n)
		}
		task.Cs = cs
		all, err := (&svm.Search{Task: *task, Folds: folds, Exhaustive: true}).Run(t.Context())
		if graphtest.Check(t, err); !floats.EqualApprox(all.Scores, plain, 0.015) {
			t.Errorf("%d classes: the scores are %v, not %v", classes, all.Scores, plain)
		}
		m := models[0]
		if chosen := plain[slices.Index(cs, m.C)]; math.Abs(chosen-m.Score) > 1e-9 || chosen < slices.Max(plain) {
			t.Errorf("%d classes: C = %g with %g was chosen, where the scores are %v", classes, m.C, m.Score, plain)
		}
	}
}

func TestScorersAndRivals(t *testing.T) {
	task, _ := noisy(t, 200, 2)
	calls := 0.0
	search := svm.Search{Task: *task, Folds: svm.Folds(task.Classes, 4)}
	search.Scorer = func(rows []int32, answers calibrate.Answers) (float64, error) {
		if len(rows) != 200 || len(answers.Probabilities) != 400 {
			t.Errorf("%d rows have %d probabilities", len(rows), len(answers.Probabilities))
		}
		calls++
		return -math.Abs(calls - 6), nil
	}
	if m, err := search.Run(t.Context()); err != nil || m.C != cs[5] {
		t.Error(m, err)
	}
	search.Scorer, search.Rival = nil, &svm.Record{Score: 1, Right: slices.Repeat([]bool{true}, 200)}
	if _, err := search.Run(t.Context()); !errors.Is(err, svm.ErrBeaten) {
		t.Error(err)
	}
}

func TestTheScaleOfTheMatrix(t *testing.T) {
	const n = 80
	task, gram := noisy(t, n, 2)
	task.Cs = nil
	folds := svm.Folds(task.Classes, 4)
	small, err := task.Fit(t.Context(), folds)
	graphtest.Check(t, err)
	for i := range gram {
		gram[i] *= 1e12
	}
	task.Matrix, _ = svm.NewMatrix(t.Context(), gram, n)
	large, err := task.Fit(t.Context(), folds)
	if graphtest.Check(t, err); !slices.Equal(small[0].Cs, cs) || math.Abs(large[0].C*1e12/small[0].C-1) > 1e-9 {
		t.Errorf("C is %g of %v, and then %g", small[0].C, small[0].Cs, large[0].C)
	}

	task.Cs = []float64{1e-12, 1000}
	if dropped, err := task.Fit(t.Context(), folds); err != nil || dropped[0].C != 1e-12 {
		t.Error(dropped, err)
	}
	task.Cs = []float64{1000}
	if _, err := task.Fit(t.Context(), make([]int32, n)); !errors.Is(err, svm.ErrNotConverged) {
		t.Error(err)
	}
}

func TestAnyClassNumbersAndBadRows(t *testing.T) {
	const n = 60
	task, gram := noisy(t, n, 2)
	plain, err := task.Fit(t.Context(), svm.Folds(task.Classes, 3))
	graphtest.Check(t, err)
	for i, class := range task.Classes {
		task.Classes[i] = 2*class - 1
	}
	signed, err := task.Fit(t.Context(), svm.Folds(task.Classes, 3))
	graphtest.Check(t, err)
	for i := range n {
		want, _ := plain[0].Predict(gram[i*n:][:n], nil)
		if got, err := signed[0].Predict(gram[i*n:][:n], nil); err != nil || got != 2*want-1 {
			t.Errorf("row %d: %d, %v", i, got, err)
		}
	}
	gram[7] = math.NaN()
	for _, row := range [][]float64{nil, gram[n : 2*n-1], gram[n : 2*n+1], gram[:n]} {
		if _, err := signed[0].Predict(row, nil); err == nil {
			t.Errorf("a bad row of %d was taken", len(row))
		}
	}
}

func TestManyClassesDecideAsTheirMachines(t *testing.T) {
	const n = 120
	task, gram := noisy(t, n, 20)
	models, err := task.Fit(t.Context(), svm.Folds(task.Classes, 3))
	graphtest.Check(t, err)
	decisions := make([]float64, len(models[0].Machines))
	for i := range n {
		graphtest.Check(t, models[0].Decide(gram[i*n:][:n], decisions))
		for number, machine := range models[0].Machines {
			want := machine.Intercept
			for s, j := range machine.Support {
				want += machine.Coefficients[s] * gram[i*n+int(j)]
			}
			if math.Abs(decisions[number]-want) > 1e-9 {
				t.Fatalf("machine %d gives row %d the value %g, not %g", number, i, decisions[number], want)
			}
		}
	}
}

func wlMatrix(ctx context.Context, b *testing.B, graphs *graph.Collection, rounds int) *svm.Matrix {
	gram, err := kernel.New(&feature.WeisfeilerLeman{Rounds: rounds}).Matrix(ctx, graphs)
	graphtest.Check(b, err)
	matrix, err := svm.NewMatrix(ctx, gram.RawMatrix().Data, graphs.Len())
	graphtest.Check(b, err)
	return matrix
}

func BenchmarkManyClasses(b *testing.B) {
	const n = 2500
	ctx, graphs := run.WithWorkers(b.Context(), 1), graphtest.TU(b, "NCI1").Graphs.Slice(0, n)
	task := svm.Task{Matrix: wlMatrix(ctx, b, graphs, 3), Cs: []float64{10}}
	for i := range int32(n) {
		task.Classes = append(task.Classes, i%250)
	}
	search := svm.Search{Task: task, Folds: svm.Folds(task.Classes, 10), Unscored: true}
	m, err := search.Run(ctx)
	graphtest.Check(b, err)
	b.Run("fit", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			_, err := search.Run(ctx)
			graphtest.Check(b, err)
		}
	})
	b.Run("predict", func(b *testing.B) {
		b.ReportAllocs()
		for row := slices.Repeat([]float64{0.5}, n); b.Loop(); {
			_, err := m.Predict(row, nil)
			graphtest.Check(b, err)
		}
	})
}

func BenchmarkFit(b *testing.B) {
	for _, name := range []string{"ENZYMES", "PROTEINS", "NCI1"} {
		for _, rounds := range []int{0, 1, 2, 5} {
			b.Run(fmt.Sprintf("data=%s/rounds=%d", name, rounds), func(b *testing.B) {
				ctx, data := run.WithWorkers(b.Context(), 1), graphtest.TU(b, name)
				task := svm.Task{Matrix: wlMatrix(ctx, b, data.Graphs, rounds), Classes: classesOf(data), Cs: cs}
				b.ReportAllocs()
				for b.Loop() {
					_, err := task.Fit(ctx, svm.Folds(task.Classes, 10))
					graphtest.Check(b, err)
				}
			})
		}
	}
}
