"""A walk that swaps one node of a connected subgraph at each step.

The trace has the node that came in, and the note has its seat. A walker that stays put notes a
node that it has already. The first steps fill the seats around the start.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from netsonde import checks
from netsonde.compiled import helper, inline, kernel, ones, wide
from netsonde.designs.base import Design, Needs
from netsonde.designs.walks import SubgraphWalkDesign
from netsonde.pages import codes
from netsonde.pages.arrays import Pages, Record, Room, fields, record
from netsonde.pages.budget import Budget
from netsonde.pages.chance import below, happens
from netsonde.pages.need import need_node, need_step, visit
from netsonde.pages.supply import Array
from netsonde.sources.base import Source
from netsonde.strategies.subgraphs.seats import (
    MOST_SEATS,
    SEATED,
    Seats,
    empty_seats,
    joins,
    marks_of,
    put,
    seats_of,
    swaps,
)
from netsonde.strategies.walking import Walk, more_to_find, walkable

_WALK = fields(i8="turn target seat swaps next_open", b1="evens_out idle")
_STEPS_A_TURN = 64  # since seating another walker's nodes takes as long as several steps
_IDLE_STEPS = 64


class _State(NamedTuple):
    walk: Record
    starts: Array
    members: Array
    """By walker and seat."""
    seats: Seats


@kernel
def _walk(pages: Pages, state: _State) -> None:
    walk, seats = state.walk, state.seats
    while True:
        if walk.idle and not need_node(pages, walk.next_open):
            return
        walk.idle, members = False, state.members[walk.turn]
        if walk.target < 0:
            for seat, node in enumerate(members):
                put(pages, seats, seat, node)
            _aim(pages, state)
        if not need_step(pages, walk.target):
            return
        if walkable(pages, walk.target) and _accepts(pages, state):
            members[walk.seat] = walk.target
        seat = walk.seat if members[walk.seat] >= 0 else 0
        pages.notes[pages.meter.steps] = seat
        visit(pages, members[seat], walk.turn)
        if not more_to_find(pages):
            return
        walk.target = codes.UNKNOWN
        walk.turn = pages.meter.steps // _STEPS_A_TURN % len(state.starts)
        _look_past_the_hubs(pages, walk)


@inline
def _look_past_the_hubs(pages: Pages, walk: Record) -> None:
    """A walk that finds nothing new reads the rest, which it could take for ever to come upon."""
    meter = pages.meter
    walk.idle = meter.steps - meter.paid_at_step > _IDLE_STEPS and not meter.endless
    while walk.idle and pages.nodes[walk.next_open].status != codes.OPEN:
        walk.next_open += 1


@inline
def _accepts(pages: Pages, state: _State) -> bool:
    walk = state.walk
    if not (walk.evens_out and walk.swaps):
        return True
    put(pages, state.seats, walk.seat, walk.target)
    return happens(pages.meter, walk.swaps / max(swaps(pages, state.seats), 1))


@helper
def _aim(pages: Pages, state: _State) -> None:
    """Any swap as likely as any other: a random entry, for a random seat other than its owner's."""
    meter, walk, seats = pages.meter, state.walk, state.seats
    size, filled, entries = len(seats.nodes), 0, 0
    while filled < size and seats.nodes[filled] >= 0:
        entries += pages.nodes[seats.nodes[filled]].size
        filled += 1
    walk.swaps = swaps(pages, seats) if filled == size else 0
    walk.seat, walk.target = 0, seats.nodes[0] if filled else state.starts[walk.turn]
    if not (walk.swaps or (filled < size and seats.around[1 : marks_of(pages, seats)].any())):
        return
    while True:
        entry, owner = below(meter, entries), 0
        while entry >= pages.nodes[seats.nodes[owner]].size:
            entry -= pages.nodes[seats.nodes[owner]].size
            owner += 1
        node = wide(pages.slots[pages.nodes[seats.nodes[owner]].start + entry])
        seat = filled if filled < size else (owner + 1 + below(meter, size - 1)) % size
        width = 1 + wide(meter.directed)
        mark = wide(seats.marks[node]) & ~((1 << width) - 1 << width * seat)
        staying = (1 << filled) - 1 & ~(1 << seat)
        if mark < SEATED and joins(seats, staying, seats_of(pages, mark)):  # noqa: SIM102
            if happens(meter, 1 / ones(np.uint64(mark))):  # it is on that many lists
                walk.seat, walk.target = seat, node
                return


@dataclass
class SubgraphWalk(Walk):
    """Walks on the subgraphs of `size` nodes, and so shows those one smaller and one larger too."""

    size: int = 4

    fewer_seats: ClassVar[int] = 0
    evens_out: ClassVar[bool] = False
    kernel = staticmethod(_walk)

    def design(self) -> Design:
        return SubgraphWalkDesign(
            "a random walk on connected subgraphs",
            stationary="uniform" if self.evens_out else "degree",
            size=self.size - self.fewer_seats,
        )

    @classmethod
    def options_for(cls, needs: Needs) -> dict[str, Any]:
        return {"size": needs.motif_size or 4}

    def prepare(self, source: Source, budget: Budget) -> None:
        self.size = checks.whole_number("size", self.size, 3, MOST_SEATS)

    def state(self, starts: Array, room: Room) -> _State:
        seats = self.size - self.fewer_seats
        return _State(
            record(_WALK, target=codes.UNKNOWN, evens_out=self.evens_out),
            starts,
            np.full((len(starts), seats), codes.UNKNOWN),
            empty_seats(seats, room.nodes),
        )

    def origins(self, state: Any) -> Array:
        starts: Array = state.starts
        return starts


@dataclass
class PairwiseWalk(SubgraphWalk):
    """Walks on subgraphs of one node fewer than `size`, so that each move shows one of `size`."""

    fewer_seats = 1
    design = SubgraphWalk.design


@dataclass
class MetropolisSubgraphWalk(SubgraphWalk):
    """Turns moves down so as to visit all the subgraphs of `size` nodes alike."""

    evens_out = True
    design = SubgraphWalk.design
