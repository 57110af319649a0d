"""A non-backtracking walk that reads only the pages it needs, and jumps when it meets its trail.

It draws the place of its next neighbour first, and fetches the page that has it. That takes a
list's length on trust, so it checks each length that it comes to see, and at the first wrong one
it stops believing that kind of statement.

The nodes that it visited a while ago act as one: on reaching any of them, it goes on from a random
one. That keeps the chances of every visit, and gets it out of a region that it knows.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from netsonde import checks
from netsonde.compiled import helper, inline, kernel, wide
from netsonde.pages import codes
from netsonde.pages.api import Api
from netsonde.pages.arrays import Pages, Record, Room, fields, record
from netsonde.pages.budget import Budget
from netsonde.pages.chance import below, happens, uniform
from netsonde.pages.lists import find_page, list_of
from netsonde.pages.need import need_node, need_page, visit
from netsonde.pages.receive import buy_lookup, has_slots
from netsonde.pages.supply import Array
from netsonde.sources.base import Source
from netsonde.strategies.frugal.lengths import (
    COUNTS,
    HABITS,
    JUMPED,
    TOTALS,
    TRUST_SHIFT,
    WHOLE,
    appeal,
    length_of,
    side_length,
    slot_of,
    split,
    window,
)
from netsonde.strategies.walking import Walk, more_to_find, walkable

OLD_SHARE = 0.9  # of the nodes visited; the rest are so recent that a return to them is no chance
_LEAST_BATCH = 5  # a smaller look-up costs nearly as much as visiting its nodes
_COUNTS_TO_CHECK = 50
# Leaves are skipped on the word of their counts, so the first few are read, and then a share.
_LEAVES_TO_AUDIT, _LEAVES_AN_AUDIT = 20, 32
_IDLE_STEPS = 500

_LAND, _DRAW, _FETCH, _PROBE = range(4)
_WALK = fields(
    i8="""
        phase trust home here entry target side barred barred_side
        visited queued asked checked audited
    """,
    b1="by_offset doubted",
)
# `rank` is the node's place among those visited, plus one.
_MARK = fields(u4="rank", b1="queued")


class _State(NamedTuple):
    walk: Record
    habits: Record
    starts: Array
    marks: Array
    order: Array
    volumes: Array
    """By rank: the running total of the chances of a visit."""
    queue: Array
    """Neighbours that wait for a look-up to fill."""


@kernel
def _walk(pages: Pages, state: _State) -> None:
    meter, walk = pages.meter, state.walk
    while meter.steps < meter.pause_at_step:
        walk.doubted = False
        if walk.phase == _LAND:
            if not state.walk.visited:
                for start in state.starts:
                    _remember(pages, state, start)
            if not _need_length(pages, state, walk.here):
                return
            if walk.doubted:
                continue
            walk.here = walk.here if length_of(pages, walk.here, walk.trust) else walk.home
            visit(pages, walk.here, JUMPED | walk.trust << TRUST_SHIFT)
            walk.phase, walk.barred = _DRAW, codes.UNKNOWN
            continue
        if walk.phase == _DRAW:
            if not more_to_find(pages):
                return
            if meter.steps - meter.paid_at_step > _IDLE_STEPS and walk.trust and not meter.endless:
                _doubt(state, WHOLE)  # little is left, so read it all and be exact
                continue
            walk.entry, walk.phase = below(meter, length_of(pages, walk.here, walk.trust)), _FETCH
        if walk.phase == _FETCH:
            if not _fetch(pages, state):
                return
            if walk.phase != _PROBE:
                continue
        if not _need_length(pages, state, walk.target):
            return
        if walk.phase == _PROBE:
            _step(pages, state)
    meter.halt = codes.PAUSE


@inline
def _step(pages: Pages, state: _State) -> None:
    """A move that is turned down counts as a loop, whose reverse is itself, as in `nbrw`."""
    meter, walk, habits = pages.meter, state.walk, state.habits
    ours = appeal(pages, habits, length_of(pages, walk.here, walk.trust), walk.trust)
    theirs = appeal(pages, habits, length_of(pages, walk.target, walk.trust), walk.trust)
    walk.barred, walk.barred_side, walk.phase = walk.target, walk.side, _DRAW
    if theirs and happens(meter, theirs / ours):
        walk.barred, walk.here = walk.here, walk.target
        walk.barred_side ^= meter.last_side - meter.first_side
    _remember(pages, state, walk.here)
    visit(pages, walk.here, walk.entry | walk.trust << TRUST_SHIFT)
    # Also after staying put, or a node with many refused neighbours would be visited too often.
    old = int(OLD_SHARE * walk.visited)
    if state.marks[walk.here].rank <= old and state.volumes[old - 1]:
        mark = uniform(meter) * state.volumes[old - 1]
        walk.here, walk.phase = state.order[_first_above(state.volumes, old, mark)], _LAND


@inline
def _first_above(rising: Array, count: int, mark: float) -> int:
    low = 0
    while count > 1:
        half = count // 2
        low += half * (rising[low + half - 1] <= mark)
        count -= half
    return low


@inline
def _remember(pages: Pages, state: _State, node: int) -> None:
    walk, mark = state.walk, state.marks[node]
    if not _is_ranked(state, node):
        length = length_of(pages, node, walk.trust)
        before = state.volumes[walk.visited - 1] if walk.visited else 0.0
        state.volumes[walk.visited] = before + length * appeal(
            pages, state.habits, length, walk.trust
        )
        state.order[walk.visited] = node
        walk.visited += 1
        mark.rank = walk.visited


@inline
def _is_ranked(state: _State, node: int) -> bool:
    """A rank from before the walk last lost trust points at nothing, or at another node."""
    rank = wide(state.marks[node].rank)
    return bool(0 < rank <= state.walk.visited and state.order[rank - 1] == node)


@inline
def _doubt(state: _State, trust: int) -> None:
    """The chances change with what is believed, so the walk begins anew from where it stands.

    Nothing more may be asked for until the main loop has started over, as it would on re-entry.
    """
    state.walk.doubted = True
    state.walk.trust, state.walk.phase, state.walk.visited = trust, _LAND, 0


@helper
def _fetch(pages: Pages, state: _State) -> bool:
    """Read as far as the drawn entry's window, and make that entry the target."""
    walk, here = state.walk, state.walk.here
    while True:
        if not _holds(pages, state, here):
            return True
        walk.side, place = split(pages, here, walk.entry, walk.trust)
        first, stop = place, place + 1
        if walk.trust == COUNTS:
            length = side_length(pages, here, walk.side, walk.trust)
            first, stop = window(pages, state.habits, place, length)
        if slot_of(pages, here, walk.side, stop - 1) >= 0:
            break
        if not _read_toward(pages, state, here, walk.side, place):
            return False
    walk.target = pages.slots[slot_of(pages, here, walk.side, place)]
    if (
        walk.target == walk.barred
        and walk.side == walk.barred_side
        and length_of(pages, here, walk.trust) > 1
    ):
        walk.phase = _DRAW
        return True
    for other in range(first, stop if state.habits.looks_up and walk.trust == COUNTS else first):
        node = pages.slots[slot_of(pages, here, walk.side, other)]
        if not state.marks[node].queued:
            state.marks[node].queued, state.queue[walk.queued] = True, node
            walk.queued += 1
    walk.phase = _PROBE
    return True


@inline
def _read_toward(pages: Pages, state: _State, node: int, side: int, place: int) -> bool:
    """One more page. Once some page has been short, places cannot be told from page numbers."""
    walk, size = state.walk, wide(pages.meter.page_size)
    number = place // size if walk.by_offset else 0
    if pages.nodes[node].lists:
        listing = list_of(pages, node, side)
        if walk.by_offset and (
            number > listing.last_page or find_page(pages, listing, number) >= 0
        ):
            walk.by_offset = False
        number = number if walk.by_offset else listing.unread
    return _read_page(pages, state, node, side, number)


@helper
def _read_page(pages: Pages, state: _State, node: int, side: int, number: int) -> bool:
    if not need_page(pages, node, side, number):
        return False
    page = pages.calls[pages.meter.calls - 1]
    if page.size < pages.meter.page_size and list_of(pages, node, side).last_page > number:
        state.walk.by_offset = False
    return True


@inline
def _holds(pages: Pages, state: _State, node: int) -> bool:
    """Whether what was believed of the node is still true. If not, the walk believes less."""
    meter, walk, state_of = pages.meter, state.walk, pages.nodes[node]
    if walk.trust == WHOLE or not state_of.lists:
        return True
    counted = walk.trust == COUNTS and state_of.known & codes.COUNTED
    wrong_total = wrong_count = False
    for side in range(meter.first_side, meter.last_side + 1):
        listing = list_of(pages, node, side)
        least = wide(listing.size)
        most = least if listing.status == codes.EXPLORED else meter.max_list
        if listing.status <= codes.EXPLORED:
            wrong_total |= listing.total >= 0 and not least <= listing.total <= most
            count = pages.counts[node, side]
            wrong_count |= counted and (
                count < least or (listing.status == codes.EXPLORED and count != least)
            )
            wrong_count |= counted and listing.total >= 0 and listing.total != count
    refused = state_of.status > codes.EXPLORED
    foreseen = state_of.status == codes.CUT and node != walk.here
    wrong_count |= counted and refused and not foreseen
    wrong_total |= refused and walk.phase == _FETCH and not counted
    if wrong_total or wrong_count:
        _doubt(state, WHOLE if wrong_total else TOTALS)
    return not (wrong_total or wrong_count)


@helper
def _need_length(pages: Pages, state: _State, node: int) -> bool:
    """By the cheapest way that the walk believes."""
    meter, walk = pages.meter, state.walk
    while (
        state.habits.looks_up
        and walk.trust == COUNTS
        and walk.queued - walk.asked >= meter.lookup_batch
    ):
        if not _look_up(pages, state, codes.UNKNOWN):
            return False
    if walk.doubted:
        return True
    side = meter.first_side
    while walk.trust and side <= meter.last_side and length_of(pages, node, walk.trust) < 0:
        unread = not pages.nodes[node].lists or list_of(pages, node, side).latest < 0
        if unread and not _read_page(pages, state, node, side, 0):
            return False
        side += 1
    known = pages.nodes[node].known
    if walk.trust == COUNTS and meter.lookup_batch and length_of(pages, node, COUNTS) < 0:  # noqa: SIM102
        if not known & codes.LOOKED_UP and not _look_up(pages, state, node):
            return False
    if not walk.doubted:
        _check_statement(pages, state, node)
    if walk.doubted:
        return True
    length = length_of(pages, node, walk.trust)
    leaf = length == 1 and walk.trust == COUNTS and state.habits.skips_leaves
    audit = leaf and (walk.audited < _LEAVES_TO_AUDIT or node % _LEAVES_AN_AUDIT == 0)
    # A page at a time, with the check between two that a re-entry would make.
    while audit and pages.nodes[node].status == codes.OPEN and not walk.doubted:
        side, number = meter.first_side, 0
        if pages.nodes[node].lists:
            side += list_of(pages, node, side).status != codes.OPEN
            number = list_of(pages, node, side).unread
        if not _read_page(pages, state, node, side, number):
            return False
        walk.audited += pages.nodes[node].status != codes.OPEN
        _check_statement(pages, state, node)
    return length >= 0 or need_node(pages, node)


@inline
def _check_statement(pages: Pages, state: _State, index: int) -> None:
    """Doubt what should have stated a node's length by now, and did not or cannot be right."""
    walk, node = state.walk, pages.nodes[index]
    if walk.trust == COUNTS and index != walk.here:
        counted = node.known & codes.COUNTED
        # Where neighbours' counts are relied on, a readable node without one would be missed.
        uncounted = state.habits.width and not state.habits.looks_up and not counted
        nothing = counted and not pages.counts[index, 0] and not pages.counts[index, 1]
        if (uncounted and length_of(pages, index, COUNTS)) or (
            nothing and node.status == codes.OPEN
        ):
            _doubt(state, TOTALS)
            return
    if _holds(pages, state, index) and walk.trust and length_of(pages, index, walk.trust) < 0:
        _doubt(state, WHOLE)


@helper
def _look_up(pages: Pages, state: _State, urgent: int) -> bool:
    """One batch from the queue, with an urgent node first. Without one, only a full batch."""
    meter, walk = pages.meter, state.walk
    if not has_slots(pages, meter.lookup_batch):
        return False
    batch, size, place = pages.slots[meter.slots :], 0, walk.asked
    if urgent >= 0:
        batch[0], size = urgent, 1
    while size < meter.lookup_batch and place < walk.queued:
        node = pages.nodes[state.queue[place]]
        useful = node.status == codes.OPEN or (
            node.status == codes.EXPLORED and walk.checked < _COUNTS_TO_CHECK
        )
        if (
            useful
            and not node.known & (codes.COUNTED | codes.LOOKED_UP)
            and state.queue[place] != urgent
        ):
            batch[size] = state.queue[place]
            size += 1
        place += 1
    if urgent < 0 and size < meter.lookup_batch:
        walk.asked = walk.queued - size
        for place in range(size):
            state.queue[walk.asked + place] = batch[place]
        return True
    if not buy_lookup(pages, size):
        return False
    walk.asked = place
    for node in batch[:size]:
        walk.checked += walkable(pages, node)
        if (
            walk.trust == COUNTS
            and not pages.nodes[node].known & codes.COUNTED
            and pages.nodes[node].status == codes.OPEN
        ):
            _doubt(state, TOTALS)
        if walk.trust == COUNTS and pages.nodes[node].known & codes.COUNTED:
            _check_statement(pages, state, node)
    return True


@dataclass
class FrugalWalk(Walk):
    """Reads as little of each list as the API allows, and uses the degrees that it reveals."""

    whole: bool = False
    """Read every list whole, as statistics of edges need. Set if the API allows nothing else."""
    degrees_only: bool = False
    """Never visit a known leaf, even if only a visit would tell its attributes."""

    kernel = staticmethod(_walk)

    def prepare(self, source: Source, budget: Budget) -> None:
        checks.flag("degrees_only", self.degrees_only)
        self._api = api = source.api
        self._trust = TOTALS if "total" in api.reveals and api.page_size else WHOLE
        if (
            "degree" in api.reveals
            or api.lookup_batch >= _LEAST_BATCH
            or (api.lookup_batch and api.page_size and not self._trust)
        ):
            self._trust = COUNTS
        self.whole = checks.flag("whole", self.whole) or self._trust == WHOLE

    def state(self, starts: Array, room: Room) -> _State:
        habits = habits_for(self._api, self.degrees_only)
        walk = record(
            _WALK,
            trust=WHOLE if self.whole else self._trust,
            home=starts[0],
            here=starts[0],
            by_offset=self._api.paging == "offset",
        )
        order, queue = np.empty((2, room.nodes), np.uint32)
        return _State(
            walk, habits, starts, np.zeros(room.nodes, _MARK), order, np.empty(room.nodes), queue
        )

    def origins(self, state: Any) -> Array:
        starts: Array = state.starts
        return starts


def habits_for(api: Api, degrees_only: bool) -> Record:
    if "degree" in api.reveals:
        skips_leaves = degrees_only or "attributes" in api.reveals
        return record(HABITS, width=api.page_size or 2**31, skips_leaves=skips_leaves)
    looks_up = api.lookup_batch >= _LEAST_BATCH
    return record(HABITS, width=api.lookup_batch * looks_up, looks_up=looks_up)
