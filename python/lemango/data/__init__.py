"""Graphs and targets, and every way to read or write them."""
