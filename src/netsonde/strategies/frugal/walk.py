"""A non-backtracking walk that reads only the pages it needs, and jumps when it meets its trail.

It draws the place of its next neighbour first, and fetches the page that has it. That takes a
list's length on trust, so it checks each length that it comes to see, and at the first wrong one
it stops believing that kind of statement.

The nodes that it visited a while ago act as one: on reaching any of them, it goes on from a random
one. That keeps the chances of every visit, and gets it out of a region that it knows.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netsonde import checks
from netsonde.compiled import inline, int64, kernel
from netsonde.designs.base import Design, Needs
from netsonde.designs.partial_lists.design import PartialListDesign
from netsonde.designs.partial_lists.lengths import (
    OLD_SHARE,
    SOURCE_SHIFT,
    WHOLE,
    capabilities_for,
    first_degree_source,
    length_of,
)
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, record
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import visit
from netsonde.pages.rng import randint, uniform
from netsonde.sources.base import Source
from netsonde.strategies.frugal.checking import doubt
from netsonde.strategies.frugal.reading import acceptance_weight_of, ensure_length, fetch
from netsonde.strategies.frugal.state import DRAW, FETCH, LAND, MARK, PROBE, WALK, FrugalState
from netsonde.strategies.walking import Walk, more_to_find

_IDLE_STEPS = 500
_STEPS_A_START = 64  # enough for its trail to be met, if it lies in the same part of the network


@kernel
def _walk(pages: Pages, state: FrugalState) -> None:
    counters, walk = pages.counters, state.walk
    while counters.steps < counters.pause_at_step:
        walk.doubted = False
        if walk.phase == LAND:
            if not state.walk.visited:
                for start in state.starts:
                    _remember(pages, state, start)
            if not ensure_length(pages, state, walk.here):
                return
            if walk.doubted:
                continue
            walk.here = walk.here if length_of(pages, walk.here, walk.degree_source) else walk.home
            _visit(pages, walk, codes.JUMPED)
            walk.phase, walk.barred = DRAW, codes.UNKNOWN
            continue
        if walk.phase == DRAW:
            if not more_to_find(pages):
                return
            if walk.leg < min(counters.steps // _STEPS_A_START, len(state.starts) - 1):
                walk.leg += 1
                walk.here, walk.phase = state.starts[walk.leg], LAND
                continue
            if (
                counters.steps - counters.paid_at_step > _IDLE_STEPS
                and walk.degree_source
                and not counters.endless
            ):
                doubt(state, WHOLE)  # little is left, so read it all and be exact
                continue
            walk.entry, walk.phase = (
                randint(counters, length_of(pages, walk.here, walk.degree_source)),
                FETCH,
            )
        if walk.phase == FETCH:
            if not fetch(pages, state):
                return
            if walk.phase != PROBE:
                continue
        if not ensure_length(pages, state, walk.target):
            return
        if walk.phase == PROBE:
            _step(pages, state)
    counters.halt = codes.PAUSE


@inline
def _visit(pages: Pages, walk: Record, note: int) -> None:
    pages.notes[pages.counters.steps] = note | walk.degree_source << SOURCE_SHIFT
    visit(pages, walk.here, 0)


@inline
def _step(pages: Pages, state: FrugalState) -> None:
    """Take or turn down the proposed move.

    A move that is turned down counts as a loop, whose reverse is itself, as in `nbrw`.
    """
    counters, walk = pages.counters, state.walk
    walk.barred, walk.barred_side, walk.phase = walk.target, walk.side, DRAW
    if acceptance_weight_of(pages, state, walk.target) > walk.threshold:
        walk.barred, walk.here = walk.here, walk.target
        walk.barred_side ^= counters.last_side - counters.first_side
    _remember(pages, state, walk.here)
    _visit(pages, walk, walk.entry)
    # Also after staying put, or a node with many refused neighbours would be visited too often.
    old = int(OLD_SHARE * walk.visited)
    in_legs = len(state.starts) > 1 and counters.steps < _STEPS_A_START * len(state.starts)
    if not in_legs and state.marks[walk.here].rank <= old and state.volumes[old - 1]:
        mark = uniform(counters) * state.volumes[old - 1]
        walk.here, walk.phase = state.order[_first_above(state.volumes, old, mark)], LAND


@inline
def _first_above(rising: Array, count: int, mark: float) -> int:
    low = 0
    while count > 1:
        half = count // 2
        low += half * (rising[low + half - 1] <= mark)
        count -= half
    return low


@inline
def _remember(pages: Pages, state: FrugalState, node: int) -> None:
    walk, mark = state.walk, state.marks[node]
    if not _is_ranked(state, node):
        length = length_of(pages, node, walk.degree_source)
        before = state.volumes[walk.visited - 1] if walk.visited else 0.0
        state.volumes[walk.visited] = before + length * acceptance_weight_of(pages, state, node)
        state.order[walk.visited] = node
        walk.visited += 1
        mark.rank = walk.visited


@inline
def _is_ranked(state: FrugalState, node: int) -> bool:
    """Whether the node has a valid rank among those visited.

    A rank from before the degree source last changed points at nothing, or at another node.
    """
    rank = int64(state.marks[node].rank)
    return bool(0 < rank <= state.walk.visited and state.order[rank - 1] == node)


@dataclass
class FrugalWalk(Walk):
    """Reads as little of each list as the API allows, and uses the degrees that it reveals."""

    whole: bool = False
    """Read every list whole, as statistics of edges need. Set if the API allows nothing else."""
    degrees_only: bool = False
    """Never visit a known leaf, even if only a visit would tell its attributes."""

    kernel = staticmethod(_walk)

    def design(self) -> Design:
        return PartialListDesign(
            "a non-backtracking random walk that reads only the pages it needs and, on reaching a "
            "node visited long before, goes on from a random such node",
            whole=bool(self.whole),
            degrees_only=bool(self.degrees_only),
        )

    @classmethod
    def options_for(cls, needs: Needs) -> dict[str, Any]:
        return {"whole": not needs.lengths_suffice, "degrees_only": not needs.attributes}

    def prepare(self, source: Source, budget: Budget) -> None:
        checks.flag("degrees_only", self.degrees_only)
        self._api, self._degree_source = source.api, first_degree_source(source.api)
        self.whole = checks.flag("whole", self.whole) or self._degree_source == WHOLE

    def state(self, starts: Array, capacity: Capacity) -> FrugalState:
        capabilities = capabilities_for(self._api, starts, self.whole, self.degrees_only)
        walk = record(
            WALK,
            degree_source=WHOLE if self.whole else self._degree_source,
            home=starts[0],
            here=starts[0],
            by_offset=self._api.paging == "offset",
        )
        order, queue = np.empty((2, capacity.nodes), np.uint32)
        return FrugalState(
            walk,
            capabilities,
            starts,
            np.zeros(capacity.nodes, MARK),
            order,
            np.empty(capacity.nodes),
            queue,
        )

    def origins(self, state: Any) -> Array:
        starts: Array = state.starts
        return starts
