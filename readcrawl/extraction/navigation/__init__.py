"""Where a page leads, and whether that is all it does."""
