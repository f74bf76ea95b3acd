"""The HTTP API. It reaches the network only through the engine that it is given."""
