"""Putting pages together into lists, and deciding when a node is finished with."""

import numpy as np

from netsonde.compiled import inline, int64
from netsonde.pages import codes
from netsonde.pages.arrays import Pages, Record

NO_PAGE = 2**31 - 1


@inline
def list_of(pages: Pages, node: int, side: int) -> Record:
    """One list of a node whose lists have been opened."""
    return pages.lists[pages.nodes[node].lists + side]


@inline
def open_lists(pages: Pages, node: int) -> None:
    counters = pages.counters
    if pages.nodes[node].lists:
        return
    pages.nodes[node].lists = counters.lists + 1
    for side in range(1 + counters.directed):
        listing = list_of(pages, node, side)
        listing.total = listing.latest = codes.UNKNOWN
        listing.last_page = NO_PAGE
        counters.lists += 1


@inline
def find_page(pages: Pages, listing: Record, number: int) -> int:
    """The call that brought a page, or UNKNOWN."""
    call: int = listing.latest
    while call >= 0 and pages.calls[call].number > number:
        call = pages.calls[call].earlier
    return call if call >= 0 and pages.calls[call].number == number else codes.UNKNOWN


@inline
def file_page(pages: Pages, node: int, side: int, total: int, status: int, last: bool) -> None:
    """Add the page of the latest call to its list."""
    counters, listing = pages.counters, list_of(pages, node, side)
    page = pages.calls[counters.calls - 1]
    if listing.latest < 0:
        listing.start = page.start
    if page.number != listing.unread or page.start != listing.start + listing.size:
        listing.scattered = True
    _link(pages, listing, counters.calls - 1)
    while find_page(pages, listing, listing.unread) >= 0:
        listing.unread += 1
    listing.size += page.size
    pages.nodes[node].size += page.size
    if listing.total < 0:
        listing.total = total
    if last:
        listing.last_page = min(listing.last_page, page.number)

    if status != codes.OPEN:
        listing.status = status
    elif listing.unread > listing.last_page:
        listing.status = codes.EXPLORED
    elif listing.size >= counters.max_list or _known_to_be_too_long(pages, node, side, total):
        listing.status = codes.CUT
    else:
        return
    first, second = (
        list_of(pages, node, counters.first_side),
        list_of(pages, node, counters.last_side),
    )
    worst = max(first.status, second.status)
    useless = worst >= (codes.CUT if counters.whole_lists_only else codes.HIDDEN)
    if useless or (first.status != codes.OPEN and second.status != codes.OPEN):
        _join_lists(pages, node, first, second)
        finalize(pages, node, worst)


@inline
def _known_to_be_too_long(pages: Pages, node: int, side: int, total: int) -> bool:
    """Whether the counts show that a list exceeds `max_list`.

    A profile's count may exceed its list, but not twofold.
    """
    counted = pages.nodes[node].known & codes.COUNTED
    least = total if total >= 0 or not counted else np.int64(pages.counts[node, side]) // 2
    return bool(pages.counters.whole_lists_only and least > pages.counters.max_list)


@inline
def finalize(pages: Pages, node: int, status: int) -> None:
    counters = pages.counters
    pages.nodes[node].status = status
    counters.finalized += 1
    if status == codes.EXPLORED:
        pages.explored[counters.explored] = node
        counters.explored += 1


@inline
def _link(pages: Pages, listing: Record, call: int) -> None:
    """Keep a list's pages chained from the highest number down."""
    page = pages.calls[call]
    later, earlier = codes.UNKNOWN, listing.latest
    while earlier >= 0 and pages.calls[earlier].number > page.number:
        later, earlier = earlier, pages.calls[earlier].earlier
    page.earlier = earlier
    if later < 0:
        listing.latest = call
    else:
        pages.calls[later].earlier = call


@inline
def _join_lists(pages: Pages, index: int, first: Record, second: Record) -> None:
    """Lay a node's pages end to end. Read in one go, they lie that way already."""
    counters, node = pages.counters, pages.nodes[index]
    adjacent = counters.first_side == counters.last_side or second.start == first.start + first.size
    if adjacent and not first.scattered and not second.scattered:
        node.start = first.start
        return
    node.start = counters.slots
    for side in range(counters.first_side, counters.last_side + 1):
        listing = list_of(pages, index, side)
        listing.start = counters.slots
        counters.slots += listing.size
        call, end = listing.latest, counters.slots
        while call >= 0:
            page = pages.calls[call]
            end -= page.size
            for position in range(page.size):
                pages.slots[end + position] = pages.slots[page.start + position]
            call = page.earlier


@inline
def next_page(pages: Pages, node: int) -> tuple[int, int]:
    """The side and the number of the first page that an open node lacks."""
    side = int64(pages.counters.first_side)
    if not pages.nodes[node].lists:
        return side, 0
    if list_of(pages, node, side).status != codes.OPEN:
        side = int64(pages.counters.last_side)
    return side, int64(list_of(pages, node, side).unread)
