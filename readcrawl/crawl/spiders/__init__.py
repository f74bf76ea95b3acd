"""The spiders, their arguments, and the requests that they make."""
