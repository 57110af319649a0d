"""Graphs: the type, and its readers, writers and conversions."""
