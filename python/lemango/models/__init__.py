"""Single models on a kernel, and their explanations."""
