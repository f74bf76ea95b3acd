"""Finding the words of a highlight again in another version of its article."""
