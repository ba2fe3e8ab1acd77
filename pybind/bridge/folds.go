package bridge

import (
	"context"

	"lemango/gonative/fold"
)

func init() {
	register("deal_folds", dealFolds)
	register("hold_out", holdOut)
}

func dealFolds(_ context.Context, r *struct {
	Strata, Groups []int32
	Folds          int
	Seed           uint64
},
) (any, error) {
	return fold.Deal(r.Strata, r.Groups, r.Folds, r.Seed)
}

func holdOut(_ context.Context, r *struct {
	Strata, Groups []int32
	Fraction       float64
	Seed           uint64
},
) (any, error) {
	_, held, err := fold.HoldOut(r.Strata, r.Groups, r.Fraction, r.Seed)
	mask := make([]bool, len(r.Strata))
	for _, i := range held {
		mask[i] = true
	}
	return mask, err
}
