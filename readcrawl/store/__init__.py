"""The schema, and the queries that several parts of the library share."""
