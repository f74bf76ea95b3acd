"""`follow`: from a front page or a section to its articles."""
