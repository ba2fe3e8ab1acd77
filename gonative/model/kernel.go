package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"lemango/gonative/graph"
	"lemango/gonative/kernel"
)

// Kernel is a fitted kernel of any class, with the graphs that it compares new ones with.
type Kernel struct {
	Description *kernel.Fitted `json:"description"`
	Graphs      Nested[Graphs] `json:"graphs"`

	mu    sync.Mutex
	index *kernel.Index // of Graphs, from first use
}

func (k *Kernel) graphs() *graph.Collection { return &k.Graphs.Fitted.Collection }

func (k *Kernel) check() error {
	if k.Description == nil || k.Graphs.Kind != graphsKind {
		return errors.New("a fitted kernel needs a fitted description and its Graphs")
	}
	return k.Graphs.Fitted.check()
}

// checkAs also checks that the kernel is of the class that its header names.
func (k *Kernel) checkAs(kind string) error {
	if err := k.check(); err != nil {
		return err
	}
	var described struct{ Name string }
	text, err := json.Marshal(k.Description)
	if err == nil {
		err = json.Unmarshal(text, &described)
	}
	if err == nil && described.Name != kind {
		return fmt.Errorf("the kernel is described as a %s, not a %.60s", described.Name, kind)
	}
	return err
}

func (k *Kernel) indexed(ctx context.Context) (*kernel.Index, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.index == nil {
		index, err := k.Description.Index(ctx, k.graphs())
		if err != nil {
			return nil, err
		}
		k.index = index
	}
	return k.index, nil
}

// Close releases the index.
func (k *Kernel) Close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.index != nil {
		k.index.Close()
		k.index = nil
	}
}

// Rows visits the kernel of each new graph with the kernel's own graphs, perhaps
// concurrently, and without holding the whole matrix.
func (k *Kernel) Rows(ctx context.Context, graphs *graph.Collection, visit func(i int, row []float64) error) error {
	index, err := k.indexed(ctx)
	if err != nil {
		return err
	}
	return index.Rows(ctx, graphs, visit)
}

// onKernel is embedded in the states that are built on one kernel.
type onKernel struct {
	Kernel Nested[Kernel] `json:"kernel"`
}

func (o *onKernel) checkKernel() error { return o.Kernel.Fitted.checkAs(o.Kernel.Kind) }

// size returns the number of the kernel's graphs.
func (o *onKernel) size() int { return o.Kernel.Fitted.graphs().Len() }

// Close releases the kernel's index.
func (o *onKernel) Close() { o.Kernel.Fitted.Close() }

// Search is what a model's search of its grid found.
type Search struct {
	BestParams Parameters `json:"best_params"`
	BestScore  Score      `json:"best_score"`
}
