"""Running a strategy against a source, and the result."""
