"""The functions by which a strategy makes sure of a page, a list or a degree.

An `ensure_` function returns True when what was asked for is at hand, paying for it if it must. On
False the kernel returns at once, and is run again when the driver has dealt with the cause. So a
kernel keeps its place in its state arrays, and draws no random number between that place and
such a call.
"""

import numpy as np

from netsonde.compiled import inline, prefetch
from netsonde.pages import codes
from netsonde.pages.arrays import Pages
from netsonde.pages.lists import find_page, list_of
from netsonde.pages.receive import fetch_lookup, fetch_page, fetch_random, has_slots, warm_lists

# How many entries of a list are searched, per place in a look-up, for other nodes to look up.
_LOOKUP_REACH = 8


@inline
def ensure_node(pages: Pages, node: int) -> bool:
    """Read a node's lists until its status is final."""
    return _read(pages, node, False)


@inline
def ensure_step(pages: Pages, node: int) -> bool:
    """`ensure_node`, with room in the trace for one `visit`."""
    if pages.counters.steps >= pages.counters.pause_at_step:
        pages.counters.halt = codes.PAUSE
        return False
    return ensure_node(pages, node)


@inline
def visit(pages: Pages, node: int, walker: int) -> None:
    counters = pages.counters
    pages.trace[np.uint64(counters.steps)] = node
    if walker:
        pages.walkers[counters.steps] = walker
    counters.steps += 1


@inline
def expect(pages: Pages, soon: int, later: int) -> None:
    """A hint of two nodes whose lists will be needed, which changes nothing but the speed."""
    if pages.counters.simulated:
        warm_lists(pages, pages.keys[soon])
        prefetch(pages.buffer.offsets, (1 + pages.counters.directed) * pages.keys[later])


@inline
def expect_draws(pages: Pages) -> None:
    """As `expect`, for a simulator's coming draws. It changes nothing but the speed."""
    buffer, used = pages.buffer, pages.counters.draws_used
    if pages.counters.simulated and used + 6 < len(buffer.draws):
        warm_lists(pages, buffer.draws[used + 2])
        prefetch(buffer.offsets, (1 + pages.counters.directed) * buffer.draws[used + 6])
        prefetch(buffer.index_of, buffer.draws[used + 6])


@inline
def ensure_page(pages: Pages, node: int, side: int, number: int) -> bool:
    """One page, and with cursors those before it. True also if the list ends sooner."""
    while pages.nodes[node].status == codes.OPEN:
        unread = 0
        if pages.nodes[node].lists:
            listing = list_of(pages, node, side)
            ended = listing.status != codes.OPEN or number > listing.last_page
            if ended or find_page(pages, listing, number) >= 0:
                break
            unread = listing.unread
        if not fetch_page(pages, node, side, number if pages.counters.offset_paging else unread):
            return False
    return True


@inline
def ensure_random(pages: Pages) -> bool:
    """A new random node, every time. It is the `node` of the latest call."""
    return fetch_random(pages)


@inline
def ensure_degree(pages: Pages, index: int, via: int, slot: int) -> bool:
    """Make `stated_degree` answer, as cheaply as the API allows.

    The node is at that slot of the lists of `via`, whose other entries fill up a look-up. `via`
    is UNKNOWN for a node that came from no list.
    """
    node = pages.nodes[index]
    if node.status != codes.OPEN or node.known & codes.COUNTED:
        return True
    if pages.counters.lookup_batch > 1 and via >= 0 and not node.known & codes.LOOKED_UP:
        if not _look_up_around(pages, via, slot):
            return False
        if node.known & codes.COUNTED:
            return True
    return _read(pages, index, True)


@inline
def stated_degree(pages: Pages, index: int) -> int:
    """A node's degree by its profile or else its pages. Good for steering, not for weights."""
    counters, node = pages.counters, pages.nodes[index]
    if node.status != codes.OPEN and not node.known & codes.COUNTED:
        return int(node.size)
    degree = 0
    for side in range(counters.first_side, counters.last_side + 1):
        if node.known & codes.COUNTED:
            degree += pages.counts[index, side]
        else:
            degree += max(list_of(pages, index, side).total, list_of(pages, index, side).size)
    return degree


@inline
def edge_weight(pages: Pages, edge: int) -> float:
    weights = pages.buffer.weights
    return float(weights[pages.edge_keys[edge]]) if len(weights) else 1.0


@inline
def _read(pages: Pages, index: int, lengths_suffice: bool) -> bool:
    counters, node = pages.counters, pages.nodes[index]
    side = counters.first_side
    while node.status == codes.OPEN and side <= counters.last_side:
        number = 0
        if node.lists:
            listing = list_of(pages, index, side)
            if listing.status != codes.OPEN or (lengths_suffice and listing.total >= 0):
                side += 1
                continue
            number = listing.unread
        if not fetch_page(pages, index, side, number):
            return False
    return True


@inline
def _look_up_around(pages: Pages, via: int, slot: int) -> bool:
    counters, owner = pages.counters, pages.nodes[via]
    if not has_slots(pages, counters.lookup_batch):
        return False
    batch, size = pages.slots[counters.slots :], 0
    for step in range(min(owner.size, _LOOKUP_REACH * counters.lookup_batch)):
        other = pages.slots[owner.start + (slot - owner.start + step) % owner.size]
        node = pages.nodes[other]
        wanted = node.status == codes.OPEN and not node.known & (codes.COUNTED | codes.LOOKED_UP)
        for position in range(size):
            wanted = wanted and batch[position] != other  # a mutual tie is listed twice
        if wanted:
            batch[size] = other
            size += 1
            if size == counters.lookup_batch:
                break
    return fetch_lookup(pages, codes.LOOKUP, size)
