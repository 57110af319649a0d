"""What a node is worth at each distance. No heavy imports: the command's help loads this."""

from collections.abc import Callable

from netsonde import checks

HOPS = 10
MOST_HOPS = 254
"""Distances are kept in a byte, and one value stands for "further"."""

DECAYS: dict[str, Callable[[int, int], float]] = {
    "harmonic": lambda distance, hops: 1 / max(distance, 1),
    "linear": lambda distance, hops: hops + 1 - distance,
    "exponential": lambda distance, hops: 0.5**distance,
    "reach": lambda distance, hops: 1,
}


def worth_by_distance(decay: str, hops: int) -> list[float]:
    """A node's worth at each distance from 0 to `hops`, and then 0 for all further."""
    worth = DECAYS[checks.one_of("decay", decay, DECAYS)]
    hops = checks.whole_number("hops", hops, 1, MOST_HOPS)
    return [*(float(worth(distance, hops)) for distance in range(hops + 1)), 0.0]
