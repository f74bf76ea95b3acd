"""One module for each kind of element that pages mark up in many ways."""
