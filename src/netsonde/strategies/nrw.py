"""The neighbourhood random walk (Towsley's slides): a walk whose states are edges.

Each move puts two nodes in the trace: the end that it kept, and then the other end. An entry
that leads to a refused node is an edge with one end, which the trace shows twice.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from netsonde.compiled import inline, int64, kernel
from netsonde.designs.base import Design
from netsonde.designs.walks import EdgeWalkDesign
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_step, visit
from netsonde.pages.rng import randint
from netsonde.strategies.walking import Walk, more_to_find, pass_turn, side_of, walkable

# The edge is the entry at `slot`, in the lists of `kept`. Before the first move that is UNKNOWN.
_WALKER = fields(i8="kept other target slot")
_WALK = fields(i8="turn", b1="halfway")


class _State(NamedTuple):
    walk: Record
    walkers: Array


@kernel
def _walk(pages: Pages, state: _State) -> None:
    walk, walkers = state
    while True:
        walker = walkers[walk.turn]
        if walker.target < 0:
            _aim(pages, walker)
        if not ensure_step(pages, walker.target):
            return
        if not walk.halfway:
            visit(pages, walker.kept, walk.turn)
            walk.halfway = True
            continue
        walker.other = walker.target if walkable(pages, walker.target) else walker.kept
        visit(pages, walker.other, walk.turn)
        if not more_to_find(pages):
            return
        walker.target, walk.halfway = codes.UNKNOWN, False
        pass_turn(walk, walkers)


@inline
def _aim(pages: Pages, walker: Record) -> None:
    """Pick any entry of either end but the edge's own, and keep the end that lists it."""
    two_lists = pages.counters.last_side - pages.counters.first_side
    lone = walker.kept == walker.other
    # Of a crawl in one direction only one end lists the edge, and no estimate is made.
    barring = walker.slot >= 0 and (two_lists or not pages.counters.directed)
    side, own_slot = side_of(pages, walker.kept, walker.slot), walker.slot
    while True:
        first = int64(pages.nodes[walker.kept].size)
        both = first + (0 if lone else int64(pages.nodes[walker.other].size))
        entry = randint(pages.counters, both)
        if entry >= first:
            entry -= first
            walker.kept, walker.other, side = walker.other, walker.kept, side ^ two_lists
        walker.slot = pages.nodes[walker.kept].start + entry
        walker.target = pages.slots[walker.slot]
        own = walker.slot == own_slot or (
            walker.target == walker.other and side_of(pages, walker.kept, walker.slot) == side
        )
        if not (barring and own and both > 2 - lone):
            return


@dataclass
class NeighborhoodWalk(Walk):
    """Moves from an edge to a random other edge at either of its ends."""

    kernel = staticmethod(_walk)

    def design(self) -> Design:
        return EdgeWalkDesign("a neighbourhood random walk")

    def state(self, starts: Array, capacity: Capacity) -> _State:
        walkers = np.zeros(len(starts), _WALKER)
        walkers["kept"] = walkers["other"] = starts
        walkers["target"] = walkers["slot"] = codes.UNKNOWN
        return _State(record(_WALK), walkers)

    def origins(self, state: Any) -> Array:
        return np.append(state.walkers["kept"], state.walkers["other"])
