"""Which method serves a goal, and which crawls can describe the whole network."""

from collections.abc import Mapping
from typing import Any

GOALS = {"estimates": "rw", "structure": "nc", "neighborhood": "bfs"}
_KNOWN_CHANCES = {"rw", "mhrw", "mrw", "frontier", "nbrw", "cnrw", "uvs", "edge", "iwvs", "mhwvs"}


def why_no_estimates(
    method: str, options: Mapping[str, Any], direction: str, directed: bool
) -> str | None:
    """What leaves unknown each node's chance of being visited, if anything does."""
    if method not in _KNOWN_CHANCES:
        return f"{method} visits nodes with unknown chances"
    if options.get("restart"):
        return "restarts tie a walk to its start"
    if directed and direction != "both" and method != "uvs":
        return "a crawl of one direction visits nodes with unknown chances"
    return None


def verdict(reason: str | None) -> str:
    if reason is None:
        return "This crawl will support estimates of the whole network."
    return (
        f"This crawl will not support estimates of the whole network, because {reason}. "
        "The goal 'estimates', over both directions, would."
    )
