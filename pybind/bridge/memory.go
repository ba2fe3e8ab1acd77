package bridge

import (
	"context"

	"lemango/gonative/kernel"
	"lemango/gonative/run"
)

func init() {
	register("reserve", reserve)
	register("reserve_matrix", reserveMatrix)
	register("expect", expect)
}

func reserve(ctx context.Context, r *struct {
	Bytes        float64
	What, Advice string
},
) (any, error) {
	return nil, run.Reserve(ctx, r.Bytes, r.What, r.Advice)
}

func reserveMatrix(ctx context.Context, r *struct {
	Rows, Columns int
	Copies        float64
},
) (any, error) {
	return nil, kernel.ReserveMatrices(ctx, r.Rows, r.Columns, r.Copies)
}

type closer func()

func (c closer) Close() { c() }

// expect counts an empty array of Python's as used memory, until the handle is closed.
func expect(_ context.Context, r *struct {
	Handle int64
	Memory []byte
},
) (any, error) {
	keep(r.Handle, closer(run.Expect(r.Memory)))
	return nil, nil
}
