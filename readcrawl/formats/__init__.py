"""From an article to the files that people open."""
