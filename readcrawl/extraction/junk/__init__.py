"""Pages that hold a notice where the article should be."""
