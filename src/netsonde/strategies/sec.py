"""Sample edge counts (Coscia, section 2)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from netsonde.compiled import inline, kernel
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_step, visit
from netsonde.pages.rng import randint
from netsonde.strategies.base import Compiled
from netsonde.strategies.permutation import Permutation, move, node_at, permutation

_PLACE = fields(i8="starts counted_edges")


class _State(NamedTuple):
    place: Record
    order: Permutation
    """The nodes visited, then the others from the highest count down."""
    counts: Array
    group_ends: Array
    """By count: the place in the order just past the nodes with at least that count."""


@kernel
def _explore(pages: Pages, state: _State) -> None:
    counters, place, order = pages.counters, state.place, state.order
    while ensure_step(pages, node_at(order, counters.steps)):
        visit(pages, node_at(order, counters.steps), 0)
        if counters.steps < place.starts:
            continue
        for edge in range(place.counted_edges, counters.edges):
            _count(pages, state, pages.sources[edge])
            _count(pages, state, pages.targets[edge])
        place.counted_edges = counters.edges
        if counters.steps == counters.nodes:
            return
        highest = state.counts[node_at(order, counters.steps)]
        tied = (state.group_ends[highest] if highest else counters.nodes) - counters.steps
        move(order, node_at(order, counters.steps + randint(counters, tied)), counters.steps)


@inline
def _count(pages: Pages, state: _State, node: int) -> None:
    """Move the node to the front of its group, which is the back of the next higher one."""
    if pages.nodes[node].status == codes.OPEN:
        state.counts[node] += 1
        place = max(state.group_ends[state.counts[node]], pages.counters.steps)
        move(state.order, node, place)
        state.group_ends[state.counts[node]] = place + 1


@dataclass
class SampleEdgeCounts(Compiled):
    """Explores the node with the most edges to explored nodes."""

    kernel = staticmethod(_explore)

    def state(self, starts: Array, capacity: Capacity) -> _State:
        counts, group_ends = (
            np.zeros(capacity.nodes, np.int32),
            np.zeros(2 * capacity.nodes, np.int32),
        )
        return _State(
            record(_PLACE, starts=starts.max() + 1), permutation(capacity), counts, group_ends
        )
