"""From the chosen blocks to safe HTML, text and Markdown."""
