"""The cost-aware walk, which `estimate` uses by default."""
