"""Lists of addresses that people write: lines of text and tables."""
