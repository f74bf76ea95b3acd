"""Measurements and training. docs/benchmarks.md says how to run them."""
