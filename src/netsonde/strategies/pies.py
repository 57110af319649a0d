"""Partially induced edge sampling, a reservoir over a stream of the graph's edges."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from netsonde import checks
from netsonde.compiled import kernel
from netsonde.graph.core import Graph
from netsonde.pages.arrays import Pages
from netsonde.pages.budget import UNLIMITED, Budget
from netsonde.pages.buffer import Array
from netsonde.sources.base import Source
from netsonde.strategies.drawn import FromWholeGraph, edges_among, ends_of, shuffled_edges


@kernel
def _stream(ends: Array, chances: Array, members: Array, admitted: Array) -> int:
    """Fill `members`, and set the time each came in, or -1 for other nodes. Gives their number."""
    size, filled, first_edges = len(members), 0, 0
    for time in range(len(ends)):
        if filled < size:
            first_edges += 1
        elif chances[time, 2] * (time + 1) >= first_edges:
            continue
        for end in range(2):
            node, partner = ends[time, end], ends[time, 1 - end]
            if admitted[node] >= 0:
                continue
            place = filled
            if filled == size:
                # Any place but the partner's, so that the edge itself is kept.
                spared = int(admitted[partner] >= 0 and size > 1)
                place = int(chances[time, end] * (size - spared))
                if spared and members[place] == partner:
                    place = size - 1
                admitted[members[place]] = -1
            filled = min(filled + 1, size)
            members[place], admitted[node] = node, time
    return filled


@dataclass
class PartiallyInducedEdges(FromWholeGraph):
    """Keeps `size` nodes of a stream of edges; its selection is the edges that came after them."""

    size: int | None = None
    """By default as many nodes as the budget could read."""

    storable = False  # its selection comes from the whole graph, which no page shows

    def prepare(self, source: Source, budget: Budget) -> None:
        super().prepare(source, budget)
        if self.size is None:
            calls_a_node = 2 + source.directed
            affordable = budget.max_calls(source.api) // calls_a_node
            self.size = max(min(budget.max_explored, budget.steps or UNLIMITED, affordable), 1)
        self.size = checks.whole_number("size", self.size, 1)
        self._kept = np.empty((0, 2), np.int64)

    def _draws(self, graph: Graph, rng: np.random.Generator) -> Iterator[Array]:
        ends = ends_of(graph, shuffled_edges(graph, rng)).astype(np.int64)
        self.size = min(self.size or 0, graph.num_nodes)
        members, admitted = np.zeros(self.size, np.int64), np.full(graph.num_nodes, -1)
        filled = _stream(ends, rng.random((len(ends), 3)), members, admitted)
        times = admitted[ends]
        self._kept = ends[(times.min(axis=1) >= 0) & (times.max(axis=1) <= np.arange(len(ends)))]
        # Shuffled, so that a budget that ends early leaves a fair part of the reservoir.
        yield rng.permutation(members[:filled])

    def selection(self, seen: Graph, pages: Pages, state: Any) -> Graph:
        pairs = pages.buffer.index_of[self._kept].astype(np.int64) - 1
        return edges_among(
            seen, pairs[pairs.min(axis=1) >= 0], pages.trace[: pages.counters["steps"]]
        )
