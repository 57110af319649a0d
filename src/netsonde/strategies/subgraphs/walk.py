"""A walk that swaps one node of a connected subgraph at each step.

The trace has the node that came in, and the note has its position. A walker that stays put notes a
node that it has already. The first steps fill the positions around the start.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from netsonde import checks
from netsonde.compiled import helper, inline, int64, kernel, popcount
from netsonde.designs.base import Design, Needs
from netsonde.designs.walks import SubgraphWalkDesign
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_node, ensure_step, visit
from netsonde.pages.rng import happens, randint
from netsonde.sources.base import Source
from netsonde.strategies.subgraphs.state import (
    MEMBER,
    MOST_NODES,
    SubgraphState,
    adjacent_positions,
    empty_subgraph,
    joins,
    marks_of,
    put,
    swaps,
)
from netsonde.strategies.walking import Walk, more_to_find, walkable

_WALK = fields(i8="turn target position swaps next_open", b1="evens_out idle")
_STEPS_A_TURN = 64  # since seating another walker's nodes takes as long as several steps
_IDLE_STEPS = 64


class _State(NamedTuple):
    walk: Record
    starts: Array
    members: Array
    """By walker and position."""
    subgraph: SubgraphState


@kernel
def _walk(pages: Pages, state: _State) -> None:
    walk, subgraph = state.walk, state.subgraph
    while True:
        if walk.idle and not ensure_node(pages, walk.next_open):
            return
        walk.idle, members = False, state.members[walk.turn]
        if walk.target < 0:
            for position, node in enumerate(members):
                put(pages, subgraph, position, node)
            _aim(pages, state)
        if not ensure_step(pages, walk.target):
            return
        if walkable(pages, walk.target) and _accepts(pages, state):
            members[walk.position] = walk.target
        position = walk.position if members[walk.position] >= 0 else 0
        pages.notes[pages.counters.steps] = position
        visit(pages, members[position], walk.turn)
        if not more_to_find(pages):
            return
        walk.target = codes.UNKNOWN
        walk.turn = pages.counters.steps // _STEPS_A_TURN % len(state.starts)
        _look_past_the_hubs(pages, walk)


@inline
def _look_past_the_hubs(pages: Pages, walk: Record) -> None:
    """Find the next unread node, once the walk has long been idle.

    A walk that finds nothing new reads the rest, which it could take for ever to come upon.
    """
    counters = pages.counters
    walk.idle = counters.steps - counters.paid_at_step > _IDLE_STEPS and not counters.endless
    while walk.idle and pages.nodes[walk.next_open].status != codes.OPEN:
        walk.next_open += 1


@inline
def _accepts(pages: Pages, state: _State) -> bool:
    walk = state.walk
    if not (walk.evens_out and walk.swaps):
        return True
    put(pages, state.subgraph, walk.position, walk.target)
    return happens(pages.counters, walk.swaps / max(swaps(pages, state.subgraph), 1))


@helper
def _aim(pages: Pages, state: _State) -> None:
    """A uniform swap: a random entry, for a random position other than its owner's."""
    counters, walk, subgraph = pages.counters, state.walk, state.subgraph
    size, filled, entries = len(subgraph.nodes), 0, 0
    while filled < size and subgraph.nodes[filled] >= 0:
        entries += pages.nodes[subgraph.nodes[filled]].size
        filled += 1
    walk.swaps = swaps(pages, subgraph) if filled == size else 0
    walk.position, walk.target = 0, subgraph.nodes[0] if filled else state.starts[walk.turn]
    if not (walk.swaps or (filled < size and subgraph.around[1 : marks_of(pages, subgraph)].any())):
        return
    while True:
        entry, owner = randint(counters, entries), 0
        while entry >= pages.nodes[subgraph.nodes[owner]].size:
            entry -= pages.nodes[subgraph.nodes[owner]].size
            owner += 1
        node = int64(pages.slots[pages.nodes[subgraph.nodes[owner]].start + entry])
        position = filled if filled < size else (owner + 1 + randint(counters, size - 1)) % size
        width = 1 + int64(counters.directed)
        mark = int64(subgraph.marks[node]) & ~((1 << width) - 1 << width * position)
        staying = (1 << filled) - 1 & ~(1 << position)
        if mark < MEMBER and joins(subgraph, staying, adjacent_positions(pages, mark)):  # noqa: SIM102
            if happens(counters, 1 / popcount(np.uint64(mark))):  # it is on that many lists
                walk.position, walk.target = position, node
                return


@dataclass
class SubgraphWalk(Walk):
    """Walks on the subgraphs of `size` nodes, and so shows those one smaller and one larger too."""

    size: int = 4

    fewer_nodes: ClassVar[int] = 0
    evens_out: ClassVar[bool] = False
    kernel = staticmethod(_walk)

    def design(self) -> Design:
        return SubgraphWalkDesign(
            "a random walk on connected subgraphs",
            stationary="uniform" if self.evens_out else "degree",
            size=self.size - self.fewer_nodes,
        )

    @classmethod
    def options_for(cls, needs: Needs) -> dict[str, Any]:
        return {"size": needs.motif_size or 4}

    def prepare(self, source: Source, budget: Budget) -> None:
        self.size = checks.whole_number("size", self.size, 3, MOST_NODES)

    def state(self, starts: Array, capacity: Capacity) -> _State:
        subgraph = self.size - self.fewer_nodes
        return _State(
            record(_WALK, target=codes.UNKNOWN, evens_out=self.evens_out),
            starts,
            np.full((len(starts), subgraph), codes.UNKNOWN),
            empty_subgraph(subgraph, capacity.nodes),
        )

    def origins(self, state: Any) -> Array:
        starts: Array = state.starts
        return starts


@dataclass
class PairwiseWalk(SubgraphWalk):
    """Walks on subgraphs of one node fewer than `size`, so that each move shows one of `size`."""

    fewer_nodes = 1
    design = SubgraphWalk.design


@dataclass
class MetropolisSubgraphWalk(SubgraphWalk):
    """Turns moves down so as to visit all the subgraphs of `size` nodes alike."""

    evens_out = True
    design = SubgraphWalk.design
