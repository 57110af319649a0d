"""Which method serves a goal."""

from netsonde.designs.base import Design

GOALS = {"estimates": "frugal", "structure": "nc", "neighborhood": "bfs"}


def verdict(reason: str | None, design: Design | None) -> str:
    if reason is None and design and not design.reads_whole_lists:
        return (
            "This crawl will support estimates of the whole network's degrees, attributes and "
            "mixing. For its size, clustering or distances too, use the method nbrw."
        )
    if reason is None:
        return "This crawl will support estimates of the whole network."
    return (
        f"This crawl will not support estimates of the whole network, because {reason}. "
        "The goal 'estimates', over both directions, would."
    )
