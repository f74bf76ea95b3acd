"""The browser fallback."""
