"""Paying for one call and taking its reply from the page buffer.

Each `fetch_` function either does all of that and returns True, or changes nothing but the
counters' note of why not. The driver then deals with the cause and runs the kernel again.
"""

import numpy as np

from netsonde.compiled import inline, int64, prefetch
from netsonde.pages import codes
from netsonde.pages.arrays import Pages, Record
from netsonde.pages.buffer import MARK_STARTS, PageBuffer
from netsonde.pages.lists import file_page, finalize, list_of, open_lists
from netsonde.pages.rng import splitmix64


@inline
def fetch_page(pages: Pages, node: int, side: int, number: int) -> bool:
    counters = pages.counters
    if not may_call(pages, codes.LIST, node, side, number, 0):
        return False
    if counters.simulated:
        start, stop, total, status, last = simulated_page(
            counters, pages.buffer, pages.keys[node], side, number
        )
        if stop > start and counters.next_choice:
            warm_lists(
                pages, pages.buffer.neighbors[start + int(counters.next_choice * (stop - start))]
            )
    else:
        reply = pages.buffer.replies[counters.calls]
        start, stop, total, status, last = (
            reply.start,
            reply.stop,
            reply.total,
            reply.status,
            reply.last,
        )
    # Finalizing a node may copy all its pages, to join them.
    if not has_capacity(pages, stop - start, 2 * (stop - start) + pages.nodes[node].size):
        return False

    open_lists(pages, node)
    pages.nodes[node].known |= codes.DESCRIBED if status <= codes.HIDDEN else 0
    first_slot = counters.slots
    allowed = counters.max_list - list_of(pages, node, side).size
    if stop - start > allowed:
        stop, status = start + allowed, codes.CUT
    _take_entries(pages, node, side, start, stop)
    log_call(pages, codes.LIST, node, side, number, first_slot)
    file_page(pages, node, side, total, status, last)
    return True


@inline
def fetch_lookup(pages: Pages, kind: int, size: int) -> bool:
    """Look up the nodes that the caller wrote just past the slots in use."""
    counters, buffer = pages.counters, pages.buffer
    first_slot = counters.slots
    if not may_call(pages, kind, pages.slots[first_slot], 0, 0, size):
        return False
    for position in range(size):
        node = pages.slots[first_slot + position]
        if kind == codes.PROFILES:
            pages.nodes[node].known |= codes.PROFILED
            continue
        if counters.simulated:
            _learn(pages, node, buffer.profiles[pages.keys[node]])
        else:
            _learn(pages, node, buffer.profiles[buffer.replies[counters.calls].start + position])
        pages.nodes[node].known |= codes.LOOKED_UP
    counters.slots += size
    log_call(pages, kind, 0, 0, 0, first_slot)
    return True


@inline
def fetch_random(pages: Pages) -> bool:
    """Draw a node. It is the `node` of the latest call."""
    if not may_call(pages, codes.RANDOM, 0, 0, 0, 0) or not has_capacity(pages, 1, 0):
        return False
    key = drawn_key(pages)
    if key >= 0:
        log_call(pages, codes.RANDOM, discover(pages, key), 0, 0, pages.counters.slots)
    return key >= 0


@inline
def drawn_key(pages: Pages) -> int:
    """The reply to a random call, or UNKNOWN if a simulator must draw more first."""
    counters, buffer = pages.counters, pages.buffer
    if not counters.simulated:
        key = buffer.neighbors[buffer.replies[counters.calls].start]
    elif counters.draws_used < len(buffer.draws):
        key = buffer.draws[counters.draws_used]
        counters.draws_used += 1
    else:
        counters.halt, counters.ask_kind = codes.ASK, codes.RANDOM
        return codes.UNKNOWN
    return int64(key)


@inline
def discover(pages: Pages, key: int) -> int:
    """The index of a node that was not learnt of from a list."""
    counters, index_of = pages.counters, pages.buffer.index_of
    if not index_of[key]:
        pages.keys[counters.nodes] = key
        counters.nodes += 1
        index_of[key] = counters.nodes
    return int(index_of[key] - 1)


@inline
def has_nodes(pages: Pages, nodes: int) -> bool:
    return has_capacity(pages, nodes, 0)


@inline
def has_slots(pages: Pages, slots: int) -> bool:
    return has_capacity(pages, 0, slots)


@inline
def warm_lists(pages: Pages, key: int) -> None:
    """Start loading a simulated node's lists, since waiting for memory is most of a call's time."""
    buffer, sides = pages.buffer, 1 + pages.counters.directed
    start = np.int64(buffer.offsets[np.uint64(sides * key)])
    stop = np.int64(buffer.offsets[np.uint64(sides * key + sides)])
    for entry in start, min(start + 16, stop - 1), min(start + 32, stop - 1):
        prefetch(buffer.neighbors, entry)
        prefetch(buffer.edges, entry)


@inline
def may_call(pages: Pages, kind: int, node: int, side: int, number: int, size: int) -> bool:
    counters = pages.counters
    if counters.calls >= counters.max_calls or counters.explored >= counters.max_explored:
        counters.halt = codes.BUDGET
        return False
    if counters.simulated or _is_next_in_log(pages, kind, node, side, number, size):
        return True
    counters.halt = codes.ASK
    counters.ask_kind, counters.ask_node, counters.ask_side = kind, node, side
    counters.ask_number, counters.ask_size = number, size
    return False


@inline
def _is_next_in_log(pages: Pages, kind: int, node: int, side: int, number: int, size: int) -> bool:
    """Whether the next stored reply answers this request.

    A stored reply to another request means that the strategy has left its stored path.
    """
    counters, buffer = pages.counters, pages.buffer
    if counters.calls >= len(buffer.replies):
        return False
    reply = buffer.replies[counters.calls]
    same: bool = reply.kind == kind and reply.side == side and reply.number == number
    if kind == codes.LIST:
        owner = pages.groups[node].key if side == codes.MEMBERS else pages.keys[node]
        return same and bool(reply.node == owner)
    same = same and (kind == codes.RANDOM or reply.stop - reply.start == size)
    for place in range(size * same):
        same &= (
            buffer.neighbors[reply.start + place] == pages.keys[pages.slots[counters.slots + place]]
        )
    return same


@inline
def has_capacity(pages: Pages, entries: int, slots: int) -> bool:
    counters = pages.counters
    if (
        counters.nodes + entries <= len(pages.nodes)
        and counters.edges + entries <= len(pages.sources)
        and counters.slots + slots <= len(pages.slots)
        and counters.calls < len(pages.calls)
    ):
        return True
    counters.halt, counters.wanted = codes.FULL, max(entries, slots)
    return False


@inline
def simulated_page(
    counters: Record, buffer: PageBuffer, key: int, side: int, number: int
) -> tuple[int, int, int, int, bool]:
    """Its first and last entries, the stated total, the list's status, and whether it ends it."""
    if len(buffer.statuses) and buffer.statuses[key] != codes.OPEN:
        return 0, 0, codes.UNKNOWN, buffer.statuses[key], True
    row = 2 * key + side if counters.directed else key
    start = int64(buffer.offsets[row])
    return page_within(counters, buffer, row, start, buffer.offsets[row + 1] - start, number)


@inline
def page_within(
    counters: Record, buffer: PageBuffer, row: int, start: int, length: int, number: int
) -> tuple[int, int, int, int, bool]:
    """As `simulated_page`, of a list that is not refused.

    The same, of a list that is not refused. `row` decides which of its pages are short.
    """
    if len(buffer.page_marks):
        marks = buffer.page_marks[int(splitmix64(np.uint64(row)) % np.uint64(MARK_STARTS)) :]
        mark = min(number, len(marks) - 2)
        low, high = marks[mark] - marks[0], marks[mark + 1] - marks[0]
    else:
        low, high = number * counters.page_size, (number + 1) * counters.page_size
    total = length if counters.states_total else codes.UNKNOWN
    return start + min(low, length), start + min(high, length), total, codes.OPEN, high >= length


@inline
def _take_entries(pages: Pages, node: int, side: int, start: int, stop: int) -> None:
    """Number the new nodes, log the new edges, and drop neighbours that the list repeats."""
    counters, buffer = pages.counters, pages.buffer
    nodes, slots, edges = (
        np.uint32(counters.nodes),
        np.uint32(counters.slots),
        np.uint32(counters.edges),
    )
    own_ends, far_ends = (pages.targets, pages.sources) if side else (pages.sources, pages.targets)
    own_key, sides = pages.keys[node], 1 + counters.directed
    for entry in range(np.uint64(start), np.uint64(stop)):
        prefetch(buffer.index_of, buffer.neighbors[entry])
        prefetch(buffer.shown, buffer.edges[entry])
        prefetch(buffer.offsets, sides * buffer.neighbors[entry])
    # Whether a node or an edge is new is a coin toss, so write either way and never branch on it.
    for entry in range(np.uint64(start), np.uint64(stop)):
        key, edge = buffer.neighbors[entry], buffer.edges[entry]
        known_as = buffer.index_of[key]
        index = np.uint32(known_as - 1) if known_as else nodes
        prefetch(pages.nodes, index)
        pages.keys[nodes] = key
        buffer.index_of[key] = index + 1
        nodes = np.uint32(nodes + (known_as == 0))

        shown, this_end = buffer.shown[edge], 1 + (key > own_key)
        buffer.shown[edge] = shown | this_end
        pages.slots[slots] = index
        slots = np.uint32(slots + (shown & this_end == 0))
        own_ends[edges], far_ends[edges], pages.edge_keys[edges] = node, index, edge
        edges = np.uint32(edges + (shown == 0))
    counters.nodes, counters.slots, counters.edges = nodes, slots, edges
    if len(buffer.entry_profiles):
        for entry in range(start, stop):
            key = buffer.neighbors[entry]
            profile = buffer.entry_profiles[key if counters.simulated else entry]
            _learn(pages, buffer.index_of[key] - 1, profile)


@inline
def _learn(pages: Pages, index: int, profile: Record) -> None:
    node = pages.nodes[index]
    # The first count stands, so that a walk steered by counts sees one fixed landscape.
    if profile.known & codes.COUNTED and not node.known & codes.COUNTED:
        pages.counts[index, 0], pages.counts[index, 1] = profile.counts[0], profile.counts[1]
    node.known |= profile.known
    if profile.status != codes.OPEN and node.status == codes.OPEN and not node.lists:
        finalize(pages, index, profile.status)


@inline
def log_call(pages: Pages, kind: int, node: int, side: int, number: int, first_slot: int) -> None:
    counters = pages.counters
    call = pages.calls[counters.calls]
    call.kind, call.node, call.side, call.number = kind, node, side, number
    call.start, call.size = first_slot, counters.slots - first_slot
    call.nodes, call.edges = counters.nodes, counters.edges
    counters.calls += 1
    if kind != codes.PROFILES:
        counters.paid_at_step = counters.steps
