"""Paying for as little as the walk's next step needs."""

from netsonde.compiled import helper, inline, int64
from netsonde.designs.partial_lists.lengths import (
    COUNTS,
    WHOLE,
    acceptance_weight,
    length_of,
    side_length,
    slot_of,
    split,
    width_of,
    window,
)
from netsonde.pages import codes
from netsonde.pages.arrays import Pages
from netsonde.pages.ensure import ensure_page
from netsonde.pages.lists import find_page, list_of, next_page
from netsonde.pages.rng import uniform
from netsonde.strategies.frugal.checking import check_statement, holds, may_be_longer
from netsonde.strategies.frugal.lookups import enqueue, look_up
from netsonde.strategies.frugal.state import DRAW, PROBE, FrugalState

# Leaves are skipped on the word of their counts, so the first few are read, and then a share.
_LEAVES_TO_AUDIT, _LEAVES_AN_AUDIT = 20, 32


@helper
def fetch(pages: Pages, state: FrugalState) -> bool:
    """Read as far as the drawn entry's window, and make that entry the target."""
    walk, here = state.walk, state.walk.here
    while True:
        if not holds(pages, state, here):
            return True
        walk.side, place = split(pages, here, walk.entry, walk.degree_source)
        length = side_length(pages, here, walk.side, walk.degree_source)
        first, stop = window(pages, width_of(state.capabilities, walk.degree_source), place, length)
        if slot_of(pages, here, walk.side, stop - 1) < 0:
            if not _read_toward(pages, state, here, walk.side, place):
                return False
        elif not may_be_longer(pages, here, walk.side, length):
            break
        elif not _read_page(pages, state, here, walk.side, list_of(pages, here, walk.side).unread):
            return False
    walk.target = pages.slots[slot_of(pages, here, walk.side, place)]
    if (
        walk.target == walk.barred
        and walk.side == walk.barred_side
        and length_of(pages, here, walk.degree_source) > 1
    ):
        walk.phase = DRAW
        return True
    if state.capabilities.looks_up and walk.degree_source == COUNTS:
        for other in range(first, stop):
            enqueue(state, pages.slots[slot_of(pages, here, walk.side, other)])
    walk.phase, walk.threshold = (
        PROBE,
        uniform(pages.counters) * acceptance_weight_of(pages, state, here),
    )
    return True


@inline
def _read_toward(pages: Pages, state: FrugalState, node: int, side: int, place: int) -> bool:
    """One more page. Once some page has been short, places cannot be told from page numbers."""
    walk, size = state.walk, int64(pages.counters.page_size)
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
def _read_page(pages: Pages, state: FrugalState, node: int, side: int, number: int) -> bool:
    if not ensure_page(pages, node, side, number):
        return False
    page = pages.calls[pages.counters.calls - 1]
    if page.size < pages.counters.page_size and list_of(pages, node, side).last_page > number:
        state.walk.by_offset = False
    return True


@helper
def ensure_length(pages: Pages, state: FrugalState, node: int) -> bool:
    """By the cheapest way that the walk believes. If none, until the node is turned down."""
    counters, walk = pages.counters, state.walk
    looks_up = state.capabilities.looks_up and walk.degree_source == COUNTS
    while looks_up and not walk.doubted and walk.queued - walk.asked >= counters.lookup_batch:
        if not look_up(pages, state, codes.UNKNOWN):
            return False
    if walk.doubted:
        return True
    if walk.degree_source == WHOLE:
        while pages.nodes[node].status == codes.OPEN and (
            walk.phase != PROBE or acceptance_weight_of(pages, state, node) > walk.threshold
        ):
            if not _read_on(pages, state, node):
                return False
        return True
    side = counters.first_side
    while side <= counters.last_side and length_of(pages, node, walk.degree_source) < 0:
        unread = not pages.nodes[node].lists or list_of(pages, node, side).latest < 0
        if unread and not _read_page(pages, state, node, side, 0):
            return False
        side += 1
    known = pages.nodes[node].known
    if (
        walk.degree_source == COUNTS
        and counters.lookup_batch
        and length_of(pages, node, COUNTS) < 0
        and not known & codes.LOOKED_UP
        and not look_up(pages, state, node)
    ):
        return False
    if not walk.doubted:
        check_statement(pages, state, node)
    if walk.doubted:
        return True
    length = length_of(pages, node, walk.degree_source)
    leaf = length == 1 and walk.degree_source == COUNTS and state.capabilities.skips_leaves
    abridged = known & codes.ABRIDGED > 0  # a leaf has weight, so its whole profile is needed
    audit = leaf and (abridged or walk.audited < _LEAVES_TO_AUDIT or node % _LEAVES_AN_AUDIT == 0)
    # A page at a time, with the check between two that a re-entry would make.
    while audit and pages.nodes[node].status == codes.OPEN and not walk.doubted:
        if not _read_on(pages, state, node):
            return False
        walk.audited += pages.nodes[node].status != codes.OPEN
        check_statement(pages, state, node)
    return True


@inline
def _read_on(pages: Pages, state: FrugalState, node: int) -> bool:
    side, number = next_page(pages, node)
    return _read_page(pages, state, node, side, number)


@helper
def acceptance_weight_of(pages: Pages, state: FrugalState, node: int) -> float:
    degree_source = state.walk.degree_source
    return acceptance_weight(
        pages, state.capabilities, node, length_of(pages, node, degree_source), degree_source
    )
