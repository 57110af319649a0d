"""Which method serves a goal."""

GOALS = {"estimates": "frugal", "structure": "nc", "neighborhood": "bfs"}


def verdict(reason: str | None) -> str:
    if reason is None:
        return "This crawl will support estimates of the whole network."
    return (
        f"This crawl will not support estimates of the whole network, because {reason}. "
        "The goal 'estimates', over both directions, would."
    )
