"""Sampling designs: how a method's visits are weighted, and what they can answer."""
