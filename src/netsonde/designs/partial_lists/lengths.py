"""Stated lengths, acceptance weights, and the places of entries in partly read lists.

The walk and the weights made from its trace share these, so a change here changes both.
"""

import numpy as np

from netsonde.compiled import inline, int64
from netsonde.pages import codes
from netsonde.pages.api import Api
from netsonde.pages.arrays import Pages, Record, fields, record
from netsonde.pages.buffer import Array
from netsonde.pages.lists import list_of

# The degree source: what the walk believes of a length that it has not seen for itself.
WHOLE = 0  # nothing
TOTALS = 1  # the total that a page states
COUNTS = 2  # the count on a profile too

# A step's note: which entry of the node before was tried, and what the walk believed. After a jump,
# marked `codes.JUMPED`, no entry was.
ENTRY = (1 << 29) - 1
SOURCE_SHIFT = 29

# `width` is how many entries of a page get their degrees at once; zero if none do.
# `steers` is whether it shuns long lists once it must read them whole.
CAPABILITIES = fields(i8="width last_start", b1="looks_up skips_leaves steers")
OLD_SHARE = 0.9  # of the nodes visited; the rest are so recent that a return to them is no chance
_LEAST_BATCH = 5  # a smaller look-up costs nearly as much as visiting its nodes
_CHEAP_PAGES = 4  # shunning shorter lists slows the walk by more than it saves
_WIDEST_COMPARISON = 64  # more neighbours would cost time and tell next to nothing more


def first_degree_source(api: Api) -> int:
    totals = "total" in api.reveals and api.page_size
    singly = api.lookup_batch and api.page_size and not totals
    if "degree" in api.reveals or api.lookup_batch >= _LEAST_BATCH or singly:
        return COUNTS
    return TOTALS if totals else WHOLE


def capabilities_for(api: Api, starts: Array, whole: bool, degrees_only: bool) -> Record:
    capabilities = record(
        CAPABILITIES, last_start=starts.max(initial=0), steers=bool(api.page_size) and not whole
    )
    if "degree" in api.reveals:
        capabilities["width"] = api.page_size or 2**31
        capabilities["skips_leaves"] = degrees_only or "attributes" in api.reveals
    elif api.lookup_batch >= _LEAST_BATCH:
        capabilities["width"], capabilities["looks_up"] = api.lookup_batch, True
    return capabilities


@inline
def pages_count(capabilities: Record) -> bool:
    """Whether a page gives the count of each of its entries."""
    return bool(capabilities.width and not capabilities.looks_up)


@inline
def side_length(pages: Pages, index: int, side: int, degree_source: int) -> int:
    """The length of one list, or UNKNOWN if it would have to be read."""
    node = pages.nodes[index]
    if node.lists:
        listing = list_of(pages, index, side)
        if listing.status == codes.EXPLORED:
            return int64(listing.size)
        if listing.total >= 0 and degree_source >= TOTALS:
            return int64(listing.total)
    counted = degree_source == COUNTS and node.known & codes.COUNTED
    return int64(pages.counts[index, side]) if counted else codes.UNKNOWN


@inline
def length_of(pages: Pages, index: int, degree_source: int) -> int:
    """The length of the joined lists: UNKNOWN if they must be read, zero if they cannot be."""
    counters, node = pages.counters, pages.nodes[index]
    if node.status != codes.OPEN:
        return int64(node.size) * (node.status == codes.EXPLORED)  # type: ignore[no-any-return]
    length = 0
    for side in range(counters.first_side, counters.last_side + 1):
        part = side_length(pages, index, side, degree_source)
        if part < 0 or part > counters.max_list:
            return codes.UNKNOWN if part < 0 else 0
        length += part
    return length


@inline
def acceptance_weight(
    pages: Pages, capabilities: Record, node: int, length: int, degree_source: int
) -> float:
    """How often each entry of the node is tried, against one of a node that costs the least.

    Effort is best spent in proportion to one over the root of the cost. By cursor, an entry costs
    half the list's pages on average. A known leaf has nothing more to show.
    """
    counters = pages.counters
    if 0 <= length <= (degree_source == COUNTS and capabilities.skips_leaves):
        return 0.0
    if degree_source == WHOLE:
        return _whole_list_weight(pages, capabilities, node) if capabilities.steers else 1.0
    if counters.offset_paging or length <= counters.page_size:
        return 1.0
    return float(np.sqrt(2 / ((length - 1) // counters.page_size + 2)))


@inline
def _whole_list_weight(pages: Pages, capabilities: Record, index: int) -> float:
    """The acceptance weight of a node whose lists are read whole.

    Any number that stays the same would do, so a wrong count costs calls and causes no bias.

    Without a count it falls as the lists are read, and is right once they end. A start is visited
    before any page gives its count.
    """
    counters, node, calls = pages.counters, pages.nodes[index], 0
    for side in range(counters.first_side, counters.last_side + 1):
        length = 0
        if (
            pages_count(capabilities)
            and node.known & codes.COUNTED
            and index > capabilities.last_start
        ):
            length = int64(pages.counts[index, side])
        elif node.lists:
            length = int64(list_of(pages, index, side).size)
        calls += max(length - 1, 0) // counters.page_size + 1
    return float(
        np.sqrt(min(_CHEAP_PAGES * (counters.last_side - counters.first_side + 1) / calls, 1))
    )


@inline
def split(pages: Pages, node: int, entry: int, degree_source: int) -> tuple[int, int]:
    """An entry of the joined lists as a side, and a place in that list."""
    side = int64(pages.counters.first_side)
    if side < pages.counters.last_side and entry >= side_length(pages, node, side, degree_source):
        return side + 1, entry - side_length(pages, node, side, degree_source)
    return side, entry


@inline
def width_of(capabilities: Record, degree_source: int) -> int:
    """How many entries its windows have at most."""
    return (
        int64(capabilities.width)
        if degree_source == COUNTS and capabilities.width
        else _WIDEST_COMPARISON
    )


@inline
def window(pages: Pages, width: int, place: int, length: int) -> tuple[int, int]:
    """The places that are looked at along with this one. The windows of a list do not overlap."""
    size = int64(pages.counters.page_size)
    page = place - place % size
    first = place - (place - page) % width
    return first, min(first + width, page + size, length)


@inline
def slot_of(pages: Pages, node: int, side: int, place: int) -> int:
    """Where that entry of a list lies, or UNKNOWN if its page has not been read."""
    if not pages.nodes[node].lists:
        return codes.UNKNOWN
    listing = list_of(pages, node, side)
    if not listing.scattered or pages.nodes[node].status == codes.EXPLORED:
        return int64(listing.start) + place if place < listing.size else codes.UNKNOWN
    call, size = listing.latest, int64(pages.counters.page_size)
    gapless, end = pages.calls[call].number < listing.unread, int64(listing.size)
    while call >= 0:
        page = pages.calls[call]
        end -= page.size
        first = end if gapless else page.number * size
        if first <= place:
            return int64(page.start) + place - first if place < first + page.size else codes.UNKNOWN
        call = page.earlier
    return codes.UNKNOWN
