"""Figures about a whole network: estimated from a crawl, or exact from a graph."""
