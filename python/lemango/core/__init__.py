"""What all other folders stand on: calls into Go, parameters, progress and files."""
