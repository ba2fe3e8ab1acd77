"""The features that weigh most in a model, as pictures and patterns."""
