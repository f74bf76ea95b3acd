"""From HTML to an Article: a pure function of the page and the model."""
