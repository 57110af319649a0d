"""Noise-corrected sampling (Coscia, section 3)."""
