"""Archived copies of dead pages, from the Wayback Machine."""
