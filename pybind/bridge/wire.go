package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"syscall"
	"unsafe"

	"lemango/gonative/graph"
	"lemango/gonative/kernel"
	"lemango/gonative/run"
)

type element interface {
	bool | int32 | int64 | uint64 | float32 | float64
}

// array crosses as the address and length of its memory, without a copy.
type array[T element] []T

type span struct {
	Type    string  `json:"$array"`
	Address uintptr `json:"address"`
	Len     int     `json:"len"`
}

func (a array[T]) MarshalJSON() ([]byte, error) {
	return json.Marshal(span{reflect.TypeFor[T]().String(), uintptr(unsafe.Pointer(unsafe.SliceData(a))), len(a)})
}

func (a *array[T]) UnmarshalJSON(text []byte) error {
	var s span
	if err := json.Unmarshal(text, &s); err != nil || s.Len == 0 {
		return err
	}
	if want := reflect.TypeFor[T]().String(); s.Type != want {
		return fmt.Errorf("an array holds %s, not %s", s.Type, want)
	}
	*a = unsafe.Slice(*(**T)(unsafe.Pointer(&s.Address)), s.Len)
	return nil
}

// rows is a matrix.
type rows struct {
	Width int            `json:"width"`
	Data  array[float64] `json:"data"`
}

func rowsOf(a graph.Attributes) rows        { return rows{a.Dim, a.Data} }
func (r rows) attributes() graph.Attributes { return graph.Attributes{Dim: r.Width, Data: r.Data} }

// items is the vertices or the edges of a collection.
type items struct {
	Start      array[int64]   `json:"start"`
	Values     []graph.Label  `json:"values"`
	Labels     array[int32]   `json:"labels"`
	Attributes rows           `json:"attributes"`
	Source     array[int32]   `json:"source"`
	Target     array[int32]   `json:"target"`
	Weights    array[float64] `json:"weights"`
}

type graphs struct {
	Nodes    items       `json:"nodes"`
	Edges    items       `json:"edges"`
	Directed array[bool] `json:"directed"`
}

func (g *graphs) collection() *graph.Collection {
	n, e := &g.Nodes, &g.Edges
	return &graph.Collection{
		NodeStart: n.Start, EdgeStart: e.Start, From: e.Source, To: e.Target, Directed: g.Directed, Weights: e.Weights,
		NodeLabels: graph.Labels{Values: n.Values, Codes: n.Labels}, EdgeLabels: graph.Labels{Values: e.Values, Codes: e.Labels},
		NodeAttributes: n.Attributes.attributes(), EdgeAttributes: e.Attributes.attributes(),
	}
}

func graphsOf(c *graph.Collection) graphs {
	return graphs{
		items{Start: c.NodeStart, Values: c.NodeLabels.Values, Labels: c.NodeLabels.Codes, Attributes: rowsOf(c.NodeAttributes)},
		items{c.EdgeStart, c.EdgeLabels.Values, c.EdgeLabels.Codes, rowsOf(c.EdgeAttributes), c.From, c.To, c.Weights},
		c.Directed,
	}
}

type operation func(ctx context.Context, request []byte) (any, error)

// typed decodes an operation's request.
func typed[Request any](do func(context.Context, *Request) (any, error)) operation {
	return func(ctx context.Context, text []byte) (any, error) {
		var request Request
		if err := kernel.Decode(text, &request); err != nil {
			return nil, err
		}
		return do(ctx, &request)
	}
}

// failure describes an error so that Python can raise its own kind of it.
func failure(err error) map[string]any {
	reply := map[string]any{"status": run.StatusOf(err), "message": err.Error()}
	var (
		path  *fs.PathError
		errno syscall.Errno
	)
	if errors.As(err, &path) && errors.As(err, &errno) {
		reply["errno"], reply["path"] = int(errno), path.Path
	}
	return reply
}
