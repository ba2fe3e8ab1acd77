"""Features, distances and colours from kernels."""
