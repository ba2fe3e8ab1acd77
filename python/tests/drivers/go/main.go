// Command go is a driver that does in Go what test_languages.py asks, and prints JSON.
//
//	driver predict GRAPHS MODEL        prints the model's outputs, and saves it again as MODEL.go
//	driver fit GRAPHS MODEL DESCRIPTION TARGETS...
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"strconv"

	"lemango/gonative/graph"
	"lemango/gonative/model"
	"lemango/gonative/train"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx, path := context.Background(), os.Args[3]
	graphs := must(model.LoadGraphs(ctx, os.Args[2]))
	if os.Args[1] == "fit" {
		must(0, fit(ctx, graphs, must(train.Parse(os.Args[4])), os.Args[5:]).Save(ctx, path))
		return
	}
	m := must(model.Load(ctx, path))
	outputs := map[string]any{"predict": must(m.Predict(ctx, graphs)), "classes": m.Classes(0)}
	if rows, err := m.Decisions(ctx, graphs); err == nil {
		outputs["decision_function"] = rows
	}
	if rows, err := m.Probabilities(ctx, graphs); err == nil {
		outputs["predict_proba"] = rows
	}
	must(0, m.Save(ctx, path+".go"))
	must(0, json.NewEncoder(os.Stdout).Encode(outputs))
}

func fit(ctx context.Context, graphs *graph.Collection, d train.Description, targets []string) *model.Object {
	if !d.Regresses() {
		return must(train.Classifier(ctx, graphs, targets, d))
	}
	values := graph.Attributes{Dim: len(targets) / graphs.Len()}
	for _, target := range targets {
		values.Data = append(values.Data, must(strconv.ParseFloat(target, 64)))
	}
	return must(train.Regressor(ctx, graphs, values, d))
}
