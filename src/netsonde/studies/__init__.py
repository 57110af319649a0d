"""Comparing samplers on graphs that are known in full."""
