"""Imports into a library, and exports out of it."""
