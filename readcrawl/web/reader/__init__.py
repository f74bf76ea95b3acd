"""The reading app: server-rendered pages, and small modules with no build step."""
