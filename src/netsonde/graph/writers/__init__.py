"""One module a format, each turning a graph into bytes."""
