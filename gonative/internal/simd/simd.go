// Package simd holds the inner loops that are worth assembly. Each has a twin
// in plain Go, which is its specification and serves other processors. The
// assembly comes from the programs in gen, and is chosen at run time.
package simd

//go:generate go run ./gen -out simd_amd64.s -stubs stubs_amd64.go -pkg simd
//go:generate go run ./gen/neon

// Instructions is a set of vector instructions.
type Instructions int

// Each set includes those before it.
const (
	Plain  Instructions = iota
	AVX2                // with FMA
	AVX512              // with DQ, VL, BW and VNNI
)

// NEON is the one set above Plain on arm64.
const NEON = AVX2

// Level is the set in use: the best that the processor has. Tests may lower it.
var Level = detect()
