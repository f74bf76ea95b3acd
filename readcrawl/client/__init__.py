"""Reading addresses from Python, with the engine in a child process."""
