"""Checking what a source states of a list's length, and believing less when it is wrong."""

from netsonde.compiled import inline, int64
from netsonde.designs.partial_lists.lengths import (
    COUNTS,
    TOTALS,
    WHOLE,
    length_of,
    pages_count,
    slot_of,
)
from netsonde.pages import codes
from netsonde.pages.arrays import Pages
from netsonde.pages.lists import list_of
from netsonde.strategies.frugal.state import FETCH, LAND, PROBE, FrugalState


@inline
def doubt(state: FrugalState, degree_source: int) -> None:
    """Believe less of the stated lengths.

    The chances change with what is believed, so the walk begins anew from where it stands.

    Nothing more may be asked for until the main loop has started over, as it would on re-entry.
    """
    state.walk.doubted = True
    state.walk.degree_source, state.walk.phase, state.walk.visited = degree_source, LAND, 0


@inline
def holds(pages: Pages, state: FrugalState, node: int) -> bool:
    """Whether what was believed of the node is still true. If not, the walk believes less."""
    counters, walk, state_of = pages.counters, state.walk, pages.nodes[node]
    if walk.degree_source == WHOLE or not state_of.lists:
        return True
    counted = walk.degree_source == COUNTS and state_of.known & codes.COUNTED
    wrong_total = wrong_count = False
    for side in range(counters.first_side, counters.last_side + 1):
        listing = list_of(pages, node, side)
        least = int64(listing.size)
        most = least if listing.status == codes.EXPLORED else counters.max_list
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
    wrong_total |= refused and walk.phase == FETCH and not counted
    if wrong_total or wrong_count:
        doubt(state, WHOLE if wrong_total else TOTALS)
    return not (wrong_total or wrong_count)


@inline
def may_be_longer(pages: Pages, node: int, side: int, length: int) -> bool:
    """Whether the last entry by the stated length is at hand, and the list did not end with it.

    The walk never draws a place past that length, so only reading on can show it to be too low.
    """
    listing = list_of(pages, node, side)
    if listing.status != codes.OPEN or slot_of(pages, node, side, length - 1) < 0:
        return False
    page = pages.calls[listing.latest]
    ends_at = page.number * pages.counters.page_size + page.size
    return bool(page.number != listing.last_page or ends_at != length)


@inline
def check_statement(pages: Pages, state: FrugalState, index: int) -> None:
    """Doubt what should have stated a node's length by now, and did not or cannot be right."""
    walk, node = state.walk, pages.nodes[index]
    if walk.degree_source == COUNTS and index != walk.here:
        counted = node.known & codes.COUNTED
        # Where neighbours' counts are relied on, a readable node without one would be missed.
        uncounted = pages_count(state.capabilities) and not counted
        # No place is ever drawn in a list of count zero, but the edge that led here is on one.
        nothing = counted and not pages.counts[index, 0] and not pages.counts[index, 1]
        if walk.phase == PROBE and index == walk.target:
            nothing = counted and not pages.counts[index, walk.side ^ pages.counters.directed]
        if (uncounted and length_of(pages, index, COUNTS)) or (
            nothing and node.status == codes.OPEN
        ):
            doubt(state, TOTALS)
            return
    if (
        holds(pages, state, index)
        and walk.degree_source
        and length_of(pages, index, walk.degree_source) < 0
    ):
        doubt(state, WHOLE)
