"""Fetching saved pages, and choosing which version each save shows."""
