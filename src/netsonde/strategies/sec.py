"""Sample edge counts (Coscia, section 2)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from netsonde.compiled import inline, kernel
from netsonde.pages import codes
from netsonde.pages.arrays import Pages, Record, Room, fields, record
from netsonde.pages.chance import below
from netsonde.pages.need import need_step, visit
from netsonde.pages.supply import Array
from netsonde.strategies.base import Compiled
from netsonde.strategies.lineup import Lineup, lineup, move, node_at

_PLACE = fields(i8="starts counted_edges")


class _State(NamedTuple):
    place: Record
    line: Lineup
    """The nodes visited, then the others from the highest count down."""
    counts: Array
    group_ends: Array
    """By count: the place in line just past the nodes with at least that count."""


@kernel
def _explore(pages: Pages, state: _State) -> None:
    meter, place, line = pages.meter, state.place, state.line
    while need_step(pages, node_at(line, meter.steps)):
        visit(pages, node_at(line, meter.steps), 0)
        if meter.steps < place.starts:
            continue
        for edge in range(place.counted_edges, meter.edges):
            _count(pages, state, pages.sources[edge])
            _count(pages, state, pages.targets[edge])
        place.counted_edges = meter.edges
        if meter.steps == meter.nodes:
            return
        highest = state.counts[node_at(line, meter.steps)]
        tied = (state.group_ends[highest] if highest else meter.nodes) - meter.steps
        move(line, node_at(line, meter.steps + below(meter, tied)), meter.steps)


@inline
def _count(pages: Pages, state: _State, node: int) -> None:
    """Move the node to the front of its group, which is the back of the next higher one."""
    if pages.nodes[node].status == codes.OPEN:
        state.counts[node] += 1
        place = max(state.group_ends[state.counts[node]], pages.meter.steps)
        move(state.line, node, place)
        state.group_ends[state.counts[node]] = place + 1


@dataclass
class SampleEdgeCounts(Compiled):
    """Explores the node with the most edges to explored nodes."""

    kernel = staticmethod(_explore)

    def state(self, starts: Array, room: Room) -> _State:
        counts, group_ends = np.zeros(room.nodes, np.int32), np.zeros(2 * room.nodes, np.int32)
        return _State(record(_PLACE, starts=starts.max() + 1), lineup(room), counts, group_ends)
