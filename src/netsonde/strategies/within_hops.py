"""A breadth-first search to a fixed depth, which group closeness runs on a source."""

from typing import Any


def breadth_first(crawler: Any, hops: int) -> None:
    """Reads the lists of the nodes less than `hops` from the starts, nearest first."""
    level, seen = crawler.starts, set(crawler.starts)
    for _ in range(hops):
        shown = dict.fromkeys(other for node in level for other in crawler.neighbors(node))
        level = [node for node in shown if node not in seen]
        seen.update(level)
