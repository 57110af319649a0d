"""Depth-first search."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from netsonde.compiled import kernel
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_step, visit
from netsonde.strategies.base import Compiled

_PLACE = fields(i8="target depth started swept")
_FRAME = fields(u4="first_slot next_slot")


class _State(NamedTuple):
    place: Record
    starts: Array
    stack: Array
    """For each node on the path, the part of its lists that is still to be tried."""


@kernel
def _search(pages: Pages, state: _State) -> None:
    place, stack = state.place, state.stack
    pages.counters.next_choice = 0.9999
    while ensure_step(pages, place.target):
        visit(pages, place.target, 0)
        node, frame = pages.nodes[place.target], stack[place.depth]
        frame.first_slot, frame.next_slot = node.start, node.start + node.size
        place.depth += 1
        if place.started < len(state.starts):
            place.target = state.starts[place.started]
            place.started += 1
            continue
        while pages.nodes[place.target].status != codes.OPEN:
            if not place.depth:
                # Nodes are left only if the search began on pages that were read before it.
                if place.swept == pages.counters.nodes:
                    return
                place.target, place.swept = place.swept, place.swept + 1
                continue
            frame = stack[place.depth - 1]
            if frame.next_slot == frame.first_slot:
                place.depth -= 1
            else:
                frame.next_slot -= 1
                place.target = pages.slots[frame.next_slot]


@dataclass
class DepthFirst(Compiled):
    """Explores the last unexplored neighbour of the latest node that has one."""

    kernel = staticmethod(_search)

    def state(self, starts: Array, capacity: Capacity) -> _State:
        place = record(_PLACE, target=starts[0], started=1)
        return _State(place, starts, np.empty(capacity.nodes + len(starts), _FRAME))
