"""Whether a page holds all of its article: pagers, paywalls, and joining pages."""
