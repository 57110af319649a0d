"""The second kind of list: a user's groups, and a group's members.

Groups are numbered apart from nodes, in the order they were discovered, so they are in no graph
and no statistic. These lists are read from first page to last, and tell nothing of a profile.
"""

from netsonde.compiled import helper, inline, wide
from netsonde.pages import codes
from netsonde.pages.arrays import Pages, Record
from netsonde.pages.lists import settle
from netsonde.pages.receive import discover, drawn_key, has_room, log_call, may_call, page_within
from netsonde.pages.supply import Supply


@helper
def need_affiliations(pages: Pages, owner: int, side: int) -> bool:
    """Read a user's GROUPS or a group's MEMBERS until the list's status is final."""
    while _listing(pages, owner, side).status == codes.OPEN:
        if not buy_affiliations(pages, owner, side):
            return False
    return True


@helper
def need_random_group(pages: Pages) -> bool:
    """A new random group, every time. It is the `node` of the latest call."""
    if not may_call(pages, codes.RANDOM, 0, codes.GROUPS, 0, 0) or not _has_groups(pages, 1):
        return False
    key = drawn_key(pages)
    if key >= 0:
        group = _discover_group(pages, key)
        log_call(pages, codes.RANDOM, group, codes.GROUPS, 0, pages.meter.slots)
    return key >= 0


@helper
def buy_affiliations(pages: Pages, owner: int, side: int) -> bool:
    """The next page of the list."""
    meter, supply, listing = pages.meter, pages.supply, _listing(pages, owner, side)
    if not may_call(pages, codes.LIST, owner, side, listing.unread, 0):
        return False
    if meter.simulated:
        key = listing.key if side == codes.MEMBERS else pages.keys[owner]
        start, stop, total, status, last = simulated_affiliations(
            meter, supply, key, listing.unread
        )
    else:
        reply = supply.replies[meter.calls]
        start, stop, total = reply.start, reply.stop, reply.total
        status, last = reply.status, reply.last
    size = stop - start
    if not (has_room(pages, size, size + listing.size) and _has_groups(pages, size)):
        return False

    _move_to_end(pages, listing)
    first_slot, allowed = meter.slots, meter.max_list - listing.size
    _take_entries(pages, side, start, start + min(size, allowed))
    listing.size += meter.slots - first_slot
    log_call(pages, codes.LIST, owner, side, listing.unread, first_slot)
    listing.unread += 1

    too_long = size > allowed or (not last and max(listing.size + 1, total) > meter.max_list)
    if status == codes.OPEN and (too_long or last):
        status = codes.CUT if too_long else codes.EXPLORED
    listing.status = status
    if side == codes.MEMBERS:
        meter.settled_groups += status != codes.OPEN
    elif status == codes.OPTED_OUT and pages.nodes[owner].status == codes.OPEN:
        settle(pages, owner, status)
    return True


@inline
def whole_length(listing: Record) -> int:
    """Zero unless it was read whole."""
    return wide(listing.size) if listing.status == codes.EXPLORED else 0


@helper
def confirms(pages: Pages, listing: Record, entry: int) -> bool:
    """Whether a list is whole, and confirms what the other end's said. A simulator's all agree."""
    if pages.meter.simulated:
        return whole_length(listing) > 0
    for slot in range(wide(listing.start), listing.start + whole_length(listing)):
        if pages.slots[slot] == entry:
            return True
    return False


@inline
def simulated_affiliations(
    meter: Record, supply: Supply, key: int, number: int
) -> tuple[int, int, int, int, bool]:
    """As `simulated_page`."""
    row = supply.affiliation_lists[key]
    if row.status != codes.OPEN:
        return 0, 0, codes.UNKNOWN, row.status, True
    return page_within(meter, supply, key, row.start, row.length, number)


@inline
def _listing(pages: Pages, owner: int, side: int) -> Record:
    return pages.groups[owner] if side == codes.MEMBERS else pages.joined[owner]


@inline
def _take_entries(pages: Pages, side: int, start: int, stop: int) -> None:
    meter, supply = pages.meter, pages.supply
    for entry in range(start, stop):
        if meter.simulated:
            key = supply.affiliations[entry]
        else:
            key, edge, this_end = supply.neighbors[entry], supply.edges[entry], 1 + side % 2
            if supply.shown[edge] & this_end:
                continue  # the list repeats it
            supply.shown[edge] |= this_end
        pages.slots[meter.slots] = (
            discover(pages, key) if side == codes.MEMBERS else _discover_group(pages, key)
        )
        meter.slots += 1


@inline
def _move_to_end(pages: Pages, listing: Record) -> None:
    """Keep a list in one piece, also if other pages came since its last."""
    meter = pages.meter
    if listing.start + listing.size != meter.slots:
        for place in range(wide(listing.size)):
            pages.slots[meter.slots + place] = pages.slots[listing.start + place]
        listing.start = meter.slots
        meter.slots += listing.size


@inline
def _discover_group(pages: Pages, key: int) -> int:
    meter, index_of = pages.meter, pages.supply.index_of
    if not index_of[key]:
        pages.groups[meter.groups].key = key
        meter.groups += 1
        index_of[key] = meter.groups
    return wide(index_of[key]) - 1


@inline
def _has_groups(pages: Pages, count: int) -> bool:
    meter = pages.meter
    if meter.groups + count > len(pages.groups):
        meter.halt, meter.wanted = codes.FULL, count
        return False
    return has_room(pages, 0, 0)
