"""Kept free of heavy imports, since the command's help loads it."""

PRESETS = ("quick", "paper", "pairs")
