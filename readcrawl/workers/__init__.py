"""Extraction in processes of its own, with a deadline and a limit on memory."""
