package gnn

import (
	"math"
	"slices"
)

// loss returns the weighted loss of the outputs y for an example, and sets slope to factor times its gradient.
// With several tasks it is their mean, in which one that was not measured counts as 0.
func (m *Model) loss(x *example, y, slope []float32, factor float64) (loss float64) {
	if len(x.classes) == 1 {
		weight := x.weight * x.classWeight(0)
		return weight * crossEntropy(y, slope, int(x.classes[0]), factor*weight)
	}
	for j, output := range y {
		weight := x.weight / float64(len(y))
		var value, derivative float64
		switch {
		case !m.regression():
			weight *= x.classWeight(j)
			value, derivative = logistic(float64(output), x.classes[j] == 1)
		case !math.IsNaN(x.values[j]):
			miss := float64(output) - (m.residual(x, j)-m.Targets.Mean[j])/m.Targets.Deviation[j]
			value, derivative = miss*miss, 2*miss
			if m.Loss == "absolute" {
				value, derivative = math.Abs(miss), math.Copysign(1, miss)
			}
		}
		loss += weight * value
		slope[j] = significant(factor * weight * derivative)
	}
	return loss
}

// significant drops a slope that would only breed subnormal numbers.
func significant(slope float64) float32 {
	if math.Abs(slope) < 1e-14 {
		return 0
	}
	return float32(slope)
}

// crossEntropy returns −log softmax(y)[class], and sets slope to factor times its gradient.
func crossEntropy(y, slope []float32, class int, factor float64) float64 {
	most, sum := float64(slices.Max(y)), 0.0
	for _, x := range y {
		sum += math.Exp(float64(x) - most)
	}
	total := most + math.Log(sum)
	for j, x := range y {
		derivative := math.Exp(float64(x) - total)
		if j == class {
			derivative--
		}
		slope[j] = significant(factor * derivative)
	}
	return total - float64(y[class])
}

// logistic returns the cross-entropy of an answer under the log-odds y, and its derivative.
func logistic(y float64, yes bool) (loss, derivative float64) {
	loss, derivative = max(y, 0)+math.Log1p(math.Exp(-math.Abs(y))), 1/(1+math.Exp(-y))
	if yes {
		return loss - y, derivative - 1
	}
	return loss, derivative
}
