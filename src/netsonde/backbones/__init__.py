"""The edges of a weighted network that matter, by several methods, and measures of them."""
