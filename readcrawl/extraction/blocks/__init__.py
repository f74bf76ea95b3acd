"""From HTML to the blocks of text that a reader would see."""
