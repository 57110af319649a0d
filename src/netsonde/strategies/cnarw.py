"""The common-neighbour-aware walk (Li et al. 2019)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from netsonde.compiled import inline, int64, kernel
from netsonde.graph.core import Graph
from netsonde.pages.arrays import Capacity, Pages, Record, record
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_step
from netsonde.pages.rng import happens
from netsonde.strategies.links import among_visited
from netsonde.strategies.walking import (
    WALK,
    Walk,
    aim_at_random,
    arrive,
    more_to_find,
    pass_turn,
    walkable,
    walkers_at,
)


class _State(NamedTuple):
    walk: Record
    walkers: Array
    marks: Array
    """By node: one more than the owner of the last marked list that showed it."""
    marked: Array
    """The same for the latest list, which a walk around a hub need not mark again."""


@kernel
def _walk(pages: Pages, state: _State) -> None:
    walk, walkers = state.walk, state.walkers
    while ensure_step(pages, walkers[walk.turn].target):
        walker = walkers[walk.turn]
        proposed = walker.slot >= 0 and walkable(pages, walker.target)
        if not proposed or happens(pages.counters, _novelty(pages, walker, state)):
            arrive(pages, walker, walk.turn)
            if not more_to_find(pages):
                return
            pass_turn(walk, walkers)
        aim_at_random(pages, walker)


@inline
def _novelty(pages: Pages, walker: Record, state: _State) -> float:
    """One less the share of the shorter list that the position and the target have in common."""
    short, long, marks = pages.nodes[walker.position], pages.nodes[walker.target], state.marks
    mark = int64(walker.target) + 1
    if short.size > long.size:
        short, long, mark = long, short, int64(walker.position) + 1
    if state.marked[0] != mark:
        state.marked[0] = mark
        for node in pages.slots[long.start : long.start + long.size]:
            marks[node] = mark
    common, size = 0, int64(short.size)
    for node in pages.slots[short.start : short.start + size]:
        if marks[node] == mark:
            common, marks[node] = common + 1, -mark  # a mutual tie is listed twice
    for node in pages.slots[short.start : short.start + size * (common > 0)]:
        marks[node] = abs(marks[node])
    # Where lists are one-sided, one can lie wholly within the other, and would bar the way.
    return max(size - common, 1) / size


@dataclass
class CommonNeighborWalk(Walk):
    """Draws neighbours until it accepts one, the more readily the fewer neighbours they share."""

    kernel = staticmethod(_walk)

    def state(self, starts: Array, capacity: Capacity) -> _State:
        return _State(
            record(WALK), walkers_at(starts), np.zeros(capacity.nodes, np.int32), np.zeros(1, int)
        )

    def selection(self, seen: Graph, pages: Pages, state: Any) -> Graph:
        return among_visited(seen, pages)
