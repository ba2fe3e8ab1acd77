package bridge

import (
	"context"

	"lemango/gonative/calibrate"
)

func init() {
	register("calibration_fit", fitCalibration)
	register("calibration_apply", applyCalibration)
}

func fitCalibration(ctx context.Context, r *struct {
	Held    calibrate.HeldOut
	Offsets bool
},
) (any, error) {
	if r.Offsets {
		return calibrate.Fit(ctx, r.Held)
	}
	return calibrate.FitSlopes(ctx, r.Held)
}

func applyCalibration(_ context.Context, r *struct {
	Calibration calibrate.Calibration
	Classes     int
	Scores      []float64
},
) (any, error) {
	if err := r.Calibration.Check(len(r.Calibration), r.Classes); err != nil {
		return nil, err
	}
	return r.Calibration.Apply(r.Scores)
}
