"""The names of topologies and analyses. Free of heavy imports, since the help loads it."""

PRESETS = ("quick", "paper", "pairs")
