"""An article's content in parts: its sections, its chunks, and those that match some words."""
