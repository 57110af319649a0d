"""What the random walks share.

Each start has a walker, and they take turns. A walker that cannot have all of a node's lists
stays where it is, and that counts as a step: this keeps each walk's stationary distribution over
the nodes that can be read.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from netsonde.compiled import inline
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import visit
from netsonde.pages.lists import list_of
from netsonde.pages.rng import uniform
from netsonde.strategies.base import Compiled

# `target` is the node it will try next, found at `slot`; the slot is UNKNOWN before any move.
# `draw` will choose its next neighbour. It is drawn a step ahead, to serve as a hint.
WALKER = fields(f8="draw", i8="slot", u4="home position target")
WALK = fields(f8="restart odds", i8="turn", b1="screened")


class Walkers(NamedTuple):
    walk: Record
    walkers: Array


def walkers_at(starts: Array) -> Array:
    walkers = np.zeros(len(starts), WALKER)
    walkers["home"] = walkers["position"] = walkers["target"] = starts
    walkers["slot"] = codes.UNKNOWN
    return walkers


@dataclass
class Walk(Compiled):
    whole_lists_only = True

    def state(self, starts: Array, capacity: Capacity) -> tuple[Any, ...]:
        return Walkers(record(WALK), walkers_at(starts))

    def origins(self, state: Any) -> Array:
        positions: Array = state.walkers["position"]
        return positions


@inline
def more_to_find(pages: Pages) -> bool:
    return bool(pages.counters.finalized < pages.counters.nodes or pages.counters.endless)


@inline
def walkable(pages: Pages, node: int) -> bool:
    return bool(pages.nodes[node].status == codes.EXPLORED and pages.nodes[node].size)


@inline
def arrive(pages: Pages, walker: Record, turn: int) -> bool:
    """Step to the target, whose lists have been asked for, or stay put. True if it moved."""
    moved = walkable(pages, walker.target)
    if moved:
        walker.position = walker.target
    visit(pages, walker.position, turn)
    return moved


@inline
def aim(pages: Pages, walker: Record, entry: int) -> None:
    """Make that entry of the walker's lists its target."""
    walker.slot = pages.nodes[walker.position].start + entry
    walker.target = pages.slots[np.uint64(walker.slot)]


@inline
def aim_at_random(pages: Pages, walker: Record) -> None:
    counters = pages.counters
    draw = walker.draw if walker.slot >= 0 else uniform(counters)
    walker.draw = counters.next_choice = uniform(counters)
    aim(pages, walker, int(draw * pages.nodes[walker.position].size))


@inline
def side_of(pages: Pages, node: int, slot: int) -> int:
    """Which of the node's lists the slot is in, or 0 if the crawl reads only one list."""
    if pages.counters.first_side == pages.counters.last_side:
        return 0
    return int(slot >= pages.nodes[node].start + list_of(pages, node, 0).size)


@inline
def pass_turn(walk: Record, walkers: Array) -> None:
    walk.turn = walk.turn + 1 if walk.turn + 1 < len(walkers) else 0
