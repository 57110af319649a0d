"""The seam between strategies and sources: what can be asked, what it costs, what has come."""
