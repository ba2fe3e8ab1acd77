// Package check words the errors for parameters that are out of range.
package check

import (
	"fmt"
	"math"
	"slices"
)

// MaxRepeats bounds numbers of samples, hash functions and the like.
const MaxRepeats = 1 << 24

// Within reports a value outside least to most.
func Within(name string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s must be between %d and %d, not %d", name, least, most, value)
	}
	return nil
}

// Rounds reports a number of refinement rounds that is negative or absurd.
func Rounds(rounds int) error { return Within("n_iter", rounds, 0, 100_000) }

// Positive reports a value that is not positive and finite.
func Positive(name string, value float64) error {
	if !(value > 0) || math.IsInf(value, 0) {
		return fmt.Errorf("%s must be positive and finite, not %v", name, value)
	}
	return nil
}

// OneOf reports a value that is none of the choices.
func OneOf(name, value string, choices ...string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("%s must be one of %q, not %q", name, choices, value)
	}
	return nil
}
