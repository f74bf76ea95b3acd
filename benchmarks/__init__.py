"""Measurements and training. Run each from the checkout: python -m benchmarks.NAME."""
