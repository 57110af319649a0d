"""The second kind of list: a user's groups, and a group's members.

Groups are numbered apart from nodes, in the order they were discovered, so they are in no graph
and no statistic. These lists are read from first page to last, and tell nothing of a profile.
"""

from netsonde.compiled import helper, inline, int64
from netsonde.pages import codes
from netsonde.pages.arrays import Pages, Record
from netsonde.pages.buffer import PageBuffer
from netsonde.pages.lists import finalize
from netsonde.pages.receive import (
    discover,
    drawn_key,
    has_capacity,
    log_call,
    may_call,
    page_within,
)


@helper
def ensure_affiliations(pages: Pages, owner: int, side: int) -> bool:
    """Read a user's GROUPS or a group's MEMBERS until the list's status is final."""
    while _listing(pages, owner, side).status == codes.OPEN:
        if not fetch_affiliations(pages, owner, side):
            return False
    return True


@helper
def ensure_random_group(pages: Pages) -> bool:
    """A new random group, every time. It is the `node` of the latest call."""
    if not may_call(pages, codes.RANDOM, 0, codes.GROUPS, 0, 0) or not _has_groups(pages, 1):
        return False
    key = drawn_key(pages)
    if key >= 0:
        group = _discover_group(pages, key)
        log_call(pages, codes.RANDOM, group, codes.GROUPS, 0, pages.counters.slots)
    return key >= 0


@helper
def fetch_affiliations(pages: Pages, owner: int, side: int) -> bool:
    """The next page of the list."""
    counters, buffer, listing = pages.counters, pages.buffer, _listing(pages, owner, side)
    if not may_call(pages, codes.LIST, owner, side, listing.unread, 0):
        return False
    if counters.simulated:
        key = listing.key if side == codes.MEMBERS else pages.keys[owner]
        start, stop, total, status, last = simulated_affiliations(
            counters, buffer, key, listing.unread
        )
    else:
        reply = buffer.replies[counters.calls]
        start, stop, total = reply.start, reply.stop, reply.total
        status, last = reply.status, reply.last
    size = stop - start
    if not (has_capacity(pages, size, size + listing.size) and _has_groups(pages, size)):
        return False

    _move_to_end(pages, listing)
    first_slot, allowed = counters.slots, counters.max_list - listing.size
    _take_entries(pages, side, start, start + min(size, allowed))
    listing.size += counters.slots - first_slot
    log_call(pages, codes.LIST, owner, side, listing.unread, first_slot)
    listing.unread += 1

    too_long = size > allowed or (not last and max(listing.size + 1, total) > counters.max_list)
    if status == codes.OPEN and (too_long or last):
        status = codes.CUT if too_long else codes.EXPLORED
    listing.status = status
    if side == codes.MEMBERS:
        counters.finalized_groups += status != codes.OPEN
    elif status == codes.OPTED_OUT and pages.nodes[owner].status == codes.OPEN:
        finalize(pages, owner, status)
    return True


@inline
def whole_length(listing: Record) -> int:
    """Zero unless it was read whole."""
    return int64(listing.size) if listing.status == codes.EXPLORED else 0


@helper
def confirms(pages: Pages, listing: Record, entry: int) -> bool:
    """Whether a list is whole, and confirms what the other end's said. A simulator's all agree."""
    if pages.counters.simulated:
        return whole_length(listing) > 0
    for slot in range(int64(listing.start), listing.start + whole_length(listing)):
        if pages.slots[slot] == entry:
            return True
    return False


@inline
def simulated_affiliations(
    counters: Record, buffer: PageBuffer, key: int, number: int
) -> tuple[int, int, int, int, bool]:
    """As `simulated_page`."""
    row = buffer.affiliation_lists[key]
    if row.status != codes.OPEN:
        return 0, 0, codes.UNKNOWN, row.status, True
    return page_within(counters, buffer, key, row.start, row.length, number)


@inline
def _listing(pages: Pages, owner: int, side: int) -> Record:
    return pages.groups[owner] if side == codes.MEMBERS else pages.joined[owner]


@inline
def _take_entries(pages: Pages, side: int, start: int, stop: int) -> None:
    counters, buffer = pages.counters, pages.buffer
    for entry in range(start, stop):
        if counters.simulated:
            key = buffer.affiliations[entry]
        else:
            key, edge, this_end = buffer.neighbors[entry], buffer.edges[entry], 1 + side % 2
            if buffer.shown[edge] & this_end:
                continue  # the list repeats it
            buffer.shown[edge] |= this_end
        pages.slots[counters.slots] = (
            discover(pages, key) if side == codes.MEMBERS else _discover_group(pages, key)
        )
        counters.slots += 1


@inline
def _move_to_end(pages: Pages, listing: Record) -> None:
    """Keep a list in one piece, also if other pages came since its last."""
    counters = pages.counters
    if listing.start + listing.size != counters.slots:
        for place in range(int64(listing.size)):
            pages.slots[counters.slots + place] = pages.slots[listing.start + place]
        listing.start = counters.slots
        counters.slots += listing.size


@inline
def _discover_group(pages: Pages, key: int) -> int:
    counters, index_of = pages.counters, pages.buffer.index_of
    if not index_of[key]:
        pages.groups[counters.groups].key = key
        counters.groups += 1
        index_of[key] = counters.groups
    return int64(index_of[key]) - 1


@inline
def _has_groups(pages: Pages, count: int) -> bool:
    counters = pages.counters
    if counters.groups + count > len(pages.groups):
        counters.halt, counters.wanted = codes.FULL, count
        return False
    return has_capacity(pages, 0, 0)
