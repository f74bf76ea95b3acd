"""Builds the block scorer from the public corpora."""
