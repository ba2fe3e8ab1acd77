package svm_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"lemango/gonative/dataset"
	"lemango/gonative/feature"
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
	fmt.Println(models[0].Scores, models[0].Predict(gram.RawRowView(149), nil))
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
			m.Predict(gram[i*n:], decision[:])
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

func BenchmarkFit(b *testing.B) {
	for _, name := range []string{"ENZYMES", "PROTEINS", "NCI1"} {
		for _, rounds := range []int{0, 1, 2, 5} {
			b.Run(fmt.Sprintf("data=%s/rounds=%d", name, rounds), func(b *testing.B) {
				ctx, data := run.WithWorkers(b.Context(), 1), graphtest.TU(b, name)
				gram, err := kernel.New(&feature.WeisfeilerLeman{Rounds: rounds}).Matrix(ctx, data.Graphs)
				graphtest.Check(b, err)
				task := svm.Task{Classes: classesOf(data), Cs: cs}
				task.Matrix, err = svm.NewMatrix(ctx, gram.RawMatrix().Data, data.Graphs.Len())
				graphtest.Check(b, err)
				b.ReportAllocs()
				for b.Loop() {
					_, err := task.Fit(ctx, svm.Folds(task.Classes, 10))
					graphtest.Check(b, err)
				}
			})
		}
	}
}
