"""Random nodes from a graph, in batches that keep the simulator's work linear in the draws."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from netsonde.graph.core import Graph
from netsonde.pages.buffer import Array


def batches(draw: Callable[[int], Array]) -> Iterator[Array]:
    """Ever larger results of `draw(count)`, without end."""
    count = 1024
    while True:
        yield draw(count)
        count = min(2 * count, 1 << 20)


def drawn_with_replacement(
    graph: Graph, rng: np.random.Generator, weights: Array | None = None
) -> Iterator[Array]:
    """Rows in proportion to their weights, or uniformly."""
    if weights is None:
        return batches(lambda count: rng.integers(0, graph.num_nodes, count))
    bounds = weights.cumsum(dtype=float)
    if not bounds[-1]:
        return iter(())
    return batches(lambda count: bounds.searchsorted(rng.random(count) * bounds[-1], "right"))


def drawn_without_replacement(rng: np.random.Generator, weights: Array) -> Array:
    """Every row of positive weight, each next one in proportion to weight among those left."""
    rows = np.flatnonzero(weights)
    return rows[np.argsort(rng.exponential(size=len(rows)) / weights[rows])]


def until_all_drawn(draws: Iterable[Array], drawable: Array) -> Iterator[Array]:
    """The draws, up to the one that leaves no drawable row unseen."""
    unseen = drawable.astype(bool)
    left = np.count_nonzero(unseen)
    for batch in draws:
        fresh = np.flatnonzero(unseen[batch])
        rows, firsts = np.unique(batch[fresh], return_index=True)
        unseen[rows] = False
        left -= len(rows)
        if not left:
            yield batch[: fresh[firsts.max()] + 1]
            return
        yield batch
