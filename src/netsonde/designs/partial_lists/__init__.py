"""The design of a walk that reads only parts of lists."""
