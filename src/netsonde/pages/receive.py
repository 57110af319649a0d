"""Paying for one call and taking its reply from the supply.

Each `buy_` function either does all of that and returns True, or changes nothing but the meter's
note of why not. The driver then deals with the cause and runs the kernel again.
"""

import numpy as np

from netsonde.compiled import inline, prefetch, wide
from netsonde.pages import codes
from netsonde.pages.arrays import Pages, Record
from netsonde.pages.chance import scramble
from netsonde.pages.lists import file_page, list_of, open_lists, settle
from netsonde.pages.supply import MARK_STARTS, Supply


@inline
def buy_page(pages: Pages, node: int, side: int, number: int) -> bool:
    meter = pages.meter
    if not may_call(pages, codes.LIST, node, side, number, 0):
        return False
    if meter.simulated:
        start, stop, total, status, last = simulated_page(
            meter, pages.supply, pages.keys[node], side, number
        )
        if stop > start and meter.lean:
            warm_lists(pages, pages.supply.neighbors[start + int(meter.lean * (stop - start))])
    else:
        reply = pages.supply.replies[meter.calls]
        start, stop, total, status, last = (
            reply.start,
            reply.stop,
            reply.total,
            reply.status,
            reply.last,
        )
    # Settling a node may copy all its pages, to join them.
    if not has_room(pages, stop - start, 2 * (stop - start) + pages.nodes[node].size):
        return False

    open_lists(pages, node)
    pages.nodes[node].known |= codes.DESCRIBED if status <= codes.HIDDEN else 0
    first_slot = meter.slots
    allowed = meter.max_list - list_of(pages, node, side).size
    if stop - start > allowed:
        stop, status = start + allowed, codes.CUT
    _take_entries(pages, node, side, start, stop)
    log_call(pages, codes.LIST, node, side, number, first_slot)
    file_page(pages, node, side, total, status, last)
    return True


@inline
def buy_lookup(pages: Pages, kind: int, size: int) -> bool:
    """Look up the nodes that the caller wrote just past the slots in use."""
    meter, supply = pages.meter, pages.supply
    first_slot = meter.slots
    if not may_call(pages, kind, pages.slots[first_slot], 0, 0, size):
        return False
    for position in range(size):
        node = pages.slots[first_slot + position]
        if kind == codes.PROFILES:
            pages.nodes[node].known |= codes.PROFILED
            continue
        if meter.simulated:
            _learn(pages, node, supply.profiles[pages.keys[node]])
        else:
            _learn(pages, node, supply.profiles[supply.replies[meter.calls].start + position])
        pages.nodes[node].known |= codes.LOOKED_UP
    meter.slots += size
    log_call(pages, kind, 0, 0, 0, first_slot)
    return True


@inline
def buy_random(pages: Pages) -> bool:
    """Draw a node. It is the `node` of the latest call."""
    if not may_call(pages, codes.RANDOM, 0, 0, 0, 0) or not has_room(pages, 1, 0):
        return False
    key = drawn_key(pages)
    if key >= 0:
        log_call(pages, codes.RANDOM, discover(pages, key), 0, 0, pages.meter.slots)
    return key >= 0


@inline
def drawn_key(pages: Pages) -> int:
    """The reply to a random call, or UNKNOWN if a simulator must draw more first."""
    meter, supply = pages.meter, pages.supply
    if not meter.simulated:
        key = supply.neighbors[supply.replies[meter.calls].start]
    elif meter.draws_used < len(supply.draws):
        key = supply.draws[meter.draws_used]
        meter.draws_used += 1
    else:
        meter.halt, meter.ask_kind = codes.ASK, codes.RANDOM
        return codes.UNKNOWN
    return wide(key)


@inline
def discover(pages: Pages, key: int) -> int:
    """The index of a node that was not learnt of from a list."""
    meter, index_of = pages.meter, pages.supply.index_of
    if not index_of[key]:
        pages.keys[meter.nodes] = key
        meter.nodes += 1
        index_of[key] = meter.nodes
    return int(index_of[key] - 1)


@inline
def has_nodes(pages: Pages, nodes: int) -> bool:
    return has_room(pages, nodes, 0)


@inline
def has_slots(pages: Pages, slots: int) -> bool:
    return has_room(pages, 0, slots)


@inline
def warm_lists(pages: Pages, key: int) -> None:
    """Start loading a simulated node's lists, since waiting for memory is most of a call's time."""
    supply, sides = pages.supply, 1 + pages.meter.directed
    start = np.int64(supply.offsets[np.uint64(sides * key)])
    stop = np.int64(supply.offsets[np.uint64(sides * key + sides)])
    for entry in start, min(start + 16, stop - 1), min(start + 32, stop - 1):
        prefetch(supply.neighbors, entry)
        prefetch(supply.edges, entry)


@inline
def may_call(pages: Pages, kind: int, node: int, side: int, number: int, size: int) -> bool:
    meter = pages.meter
    if meter.calls >= meter.max_calls or meter.explored >= meter.max_explored:
        meter.halt = codes.BUDGET
        return False
    if meter.simulated or _is_next_on_tape(pages, kind, node, side, number, size):
        return True
    meter.halt = codes.ASK
    meter.ask_kind, meter.ask_node, meter.ask_side = kind, node, side
    meter.ask_number, meter.ask_size = number, size
    return False


@inline
def _is_next_on_tape(pages: Pages, kind: int, node: int, side: int, number: int, size: int) -> bool:
    """A stored reply to another request means that the strategy has left its stored path."""
    meter, supply = pages.meter, pages.supply
    if meter.calls >= len(supply.replies):
        return False
    reply = supply.replies[meter.calls]
    same: bool = reply.kind == kind and reply.side == side and reply.number == number
    if kind == codes.LIST:
        owner = pages.groups[node].key if side == codes.MEMBERS else pages.keys[node]
        return same and bool(reply.node == owner)
    same = same and (kind == codes.RANDOM or reply.stop - reply.start == size)
    for place in range(size * same):
        same &= (
            supply.neighbors[reply.start + place] == pages.keys[pages.slots[meter.slots + place]]
        )
    return same


@inline
def has_room(pages: Pages, entries: int, slots: int) -> bool:
    meter = pages.meter
    if (
        meter.nodes + entries <= len(pages.nodes)
        and meter.edges + entries <= len(pages.sources)
        and meter.slots + slots <= len(pages.slots)
        and meter.calls < len(pages.calls)
    ):
        return True
    meter.halt, meter.wanted = codes.FULL, max(entries, slots)
    return False


@inline
def simulated_page(
    meter: Record, supply: Supply, key: int, side: int, number: int
) -> tuple[int, int, int, int, bool]:
    """Its first and last entries, the stated total, the list's status, and whether it ends it."""
    if len(supply.statuses) and supply.statuses[key] != codes.OPEN:
        return 0, 0, codes.UNKNOWN, supply.statuses[key], True
    row = 2 * key + side if meter.directed else key
    start = wide(supply.offsets[row])
    return page_within(meter, supply, row, start, supply.offsets[row + 1] - start, number)


@inline
def page_within(
    meter: Record, supply: Supply, row: int, start: int, length: int, number: int
) -> tuple[int, int, int, int, bool]:
    """The same, of a list that is not refused. `row` decides which of its pages are short."""
    if len(supply.page_marks):
        marks = supply.page_marks[int(scramble(np.uint64(row)) % np.uint64(MARK_STARTS)) :]
        mark = min(number, len(marks) - 2)
        low, high = marks[mark] - marks[0], marks[mark + 1] - marks[0]
    else:
        low, high = number * meter.page_size, (number + 1) * meter.page_size
    total = length if meter.states_total else codes.UNKNOWN
    return start + min(low, length), start + min(high, length), total, codes.OPEN, high >= length


@inline
def _take_entries(pages: Pages, node: int, side: int, start: int, stop: int) -> None:
    """Number the new nodes, log the new edges, and drop neighbours that the list repeats."""
    meter, supply = pages.meter, pages.supply
    nodes, slots, edges = np.uint32(meter.nodes), np.uint32(meter.slots), np.uint32(meter.edges)
    own_ends, far_ends = (pages.targets, pages.sources) if side else (pages.sources, pages.targets)
    own_key, sides = pages.keys[node], 1 + meter.directed
    for entry in range(np.uint64(start), np.uint64(stop)):
        prefetch(supply.index_of, supply.neighbors[entry])
        prefetch(supply.shown, supply.edges[entry])
        prefetch(supply.offsets, sides * supply.neighbors[entry])
    # Whether a node or an edge is new is a coin toss, so write either way and never branch on it.
    for entry in range(np.uint64(start), np.uint64(stop)):
        key, edge = supply.neighbors[entry], supply.edges[entry]
        known_as = supply.index_of[key]
        index = np.uint32(known_as - 1) if known_as else nodes
        prefetch(pages.nodes, index)
        pages.keys[nodes] = key
        supply.index_of[key] = index + 1
        nodes = np.uint32(nodes + (known_as == 0))

        shown, this_end = supply.shown[edge], 1 + (key > own_key)
        supply.shown[edge] = shown | this_end
        pages.slots[slots] = index
        slots = np.uint32(slots + (shown & this_end == 0))
        own_ends[edges], far_ends[edges], pages.edge_keys[edges] = node, index, edge
        edges = np.uint32(edges + (shown == 0))
    meter.nodes, meter.slots, meter.edges = nodes, slots, edges
    if len(supply.glimpses):
        for entry in range(start, stop):
            key = supply.neighbors[entry]
            glimpse = supply.glimpses[key if meter.simulated else entry]
            _learn(pages, supply.index_of[key] - 1, glimpse)


@inline
def _learn(pages: Pages, index: int, profile: Record) -> None:
    node = pages.nodes[index]
    # The first count stands, so that a walk steered by counts sees one fixed landscape.
    if profile.known & codes.COUNTED and not node.known & codes.COUNTED:
        pages.counts[index, 0], pages.counts[index, 1] = profile.counts[0], profile.counts[1]
    node.known |= profile.known
    if profile.status != codes.OPEN and node.status == codes.OPEN and not node.lists:
        settle(pages, index, profile.status)


@inline
def log_call(pages: Pages, kind: int, node: int, side: int, number: int, first_slot: int) -> None:
    meter = pages.meter
    call = pages.calls[meter.calls]
    call.kind, call.node, call.side, call.number = kind, node, side, number
    call.start, call.size = first_slot, meter.slots - first_slot
    call.nodes, call.edges = meter.nodes, meter.edges
    meter.calls += 1
    if kind != codes.PROFILES:
        meter.paid_at_step = meter.steps
