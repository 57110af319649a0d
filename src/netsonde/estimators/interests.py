"""Made-up interests that cluster in the network, as in Towsley's slides."""

from copy import copy

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.compiled import kernel
from netsonde.crawl.whole_graph import read_whole
from netsonde.errors import InputError
from netsonde.estimators.lists import Lists, row_of
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.graph.convert import as_graph
from netsonde.graph.core import Graph
from netsonde.pages.buffer import Array
from netsonde.sources.simulator import simulate


def add_interests(
    graph: object,
    interests: int = 100_000,
    *,
    most: int = 1000,
    shape: float = 1,
    seed: int | None = None,
) -> Graph:
    """The graph with the attribute `interests`: a list of numbers for each node.

    An interest goes to k nodes: a random one that reaches k - 1 others, and the k - 1 closest to
    it, ties broken at random. Direction is ignored.

    Args:
        most: The highest k, which is lowered to the size of the largest component.
        shape: The chance of k is in proportion to k to the power -(shape + 1).
    """
    graph = as_graph(graph)
    interests = checks.whole_number("interests", interests, most=10**8)
    rng = np.random.default_rng(checks.seed(seed))
    if not graph.num_nodes:
        raise InputError("The graph has no nodes to give interests to.")
    known = ObservedGraph(read_whole(simulate(graph)))
    reach = np.bincount(known.components)[known.components]
    sizes = np.arange(1, min(checks.whole_number("most", most, 1), reach.max()) + 1)
    chances = sizes ** -(checks.amount("shape", shape) + 1)
    sizes = rng.choice(sizes, interests, p=chances / chances.sum())
    by_reach = np.argsort(-reach, kind="stable")
    seeds = by_reach[rng.integers(np.searchsorted(-reach[by_reach], -sizes, "right"))]
    holders = np.empty(sizes.sum(), np.uint32)
    marks, queue = np.zeros((2, graph.num_nodes), np.uint32)
    _spread(known.neighbors, seeds, sizes, rng.random(len(holders)), marks, queue, holders)

    held = pl.DataFrame({"row": holders, "interests": np.arange(interests).repeat(sizes)})
    rows = pl.DataFrame({"row": np.arange(graph.num_nodes, dtype=np.uint32)})
    column = rows.join(held.group_by("row").agg("interests"), "row", "left", maintain_order="left")
    result = copy(graph)
    result.nodes = graph.nodes.with_columns(column["interests"].fill_null([]))
    return result


@kernel
def _spread(
    lists: Lists,
    seeds: Array,
    sizes: Array,
    draws: Array,
    marks: Array,
    queue: Array,
    holders: Array,
) -> None:
    filled = 0
    for interest, size in enumerate(sizes):
        queue[0], marks[seeds[interest]] = seeds[interest], interest + 1
        head, tail = 0, 1
        while tail < size:
            level, head = queue[head:tail], tail
            for node in level:
                for neighbor in row_of(lists, node):
                    if marks[neighbor] != interest + 1:
                        marks[neighbor], queue[tail] = interest + 1, neighbor
                        tail += 1
        for place in range(size):
            # Of the last level, a random part.
            pick = place if place < head else place + int(draws[filled] * (tail - place))
            holders[filled], queue[pick] = queue[pick], queue[place]
            filled += 1
