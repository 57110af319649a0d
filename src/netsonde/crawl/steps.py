"""Single requests as kernels, for the parts of a crawl that are written in Python."""

from netsonde.compiled import kernel
from netsonde.pages import codes
from netsonde.pages.affiliations import ensure_random_group, fetch_affiliations
from netsonde.pages.arrays import Pages
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_node, ensure_page, ensure_random, ensure_step, visit
from netsonde.pages.receive import discover, fetch_lookup, fetch_page, has_nodes, has_slots


@kernel
def index_for(pages: Pages, key: int) -> int:
    return discover(pages, key)


@kernel
def read_node(pages: Pages, node: int) -> None:
    ensure_node(pages, node)


@kernel
def read_page(pages: Pages, node: int, side: int, number: int) -> None:
    ensure_page(pages, node, side, number)


@kernel
def draw_node(pages: Pages) -> None:
    ensure_random(pages)


@kernel
def look_up(pages: Pages, kind: int, nodes: Array) -> None:
    if has_slots(pages, len(nodes)):
        for position in range(len(nodes)):
            pages.slots[pages.counters.slots + position] = nodes[position]
        fetch_lookup(pages, kind, len(nodes))


@kernel
def step_to(pages: Pages, node: int) -> None:
    if ensure_step(pages, node):
        visit(pages, node, 0)


@kernel
def play_back(pages: Pages, calls: int) -> None:
    """Ask for the response log's replies in their order, up to that many calls."""
    counters, buffer = pages.counters, pages.buffer
    while counters.calls < calls and not counters.halt:
        reply = buffer.replies[counters.calls]
        size = reply.stop - reply.start
        if not (has_nodes(pages, size + 1) and has_slots(pages, size)):
            return
        if reply.side >= codes.GROUPS and reply.kind == codes.LIST:
            fetch_affiliations(pages, buffer.index_of[reply.node] - 1, reply.side)
        elif reply.side >= codes.GROUPS:
            ensure_random_group(pages)
        elif reply.kind == codes.LIST:
            fetch_page(pages, discover(pages, reply.node), reply.side, reply.number)
        elif reply.kind == codes.RANDOM:
            ensure_random(pages)
        else:
            for place in range(size):
                pages.slots[counters.slots + place] = discover(
                    pages, buffer.neighbors[reply.start + place]
                )
            fetch_lookup(pages, reply.kind, size)


@kernel
def reaches_open_node(pages: Pages, origins: Array, reached: Array, queue: Array) -> bool:
    """Whether a walk from the origins could come to a node that is not yet finalized."""
    head, tail = 0, len(origins)
    for place in range(tail):
        queue[place], reached[origins[place]] = origins[place], True
    while head < tail:
        node = pages.nodes[queue[head]]
        head += 1
        for neighbor in pages.slots[node.start : node.start + node.size]:
            if pages.nodes[neighbor].status == codes.OPEN:
                return True
            if pages.nodes[neighbor].status == codes.EXPLORED and not reached[neighbor]:
                queue[tail], reached[neighbor] = neighbor, True
                tail += 1
    return False


@kernel
def read_everything(pages: Pages, count: int) -> None:
    """Read a simulator's nodes in the order of their keys, which become their indices."""
    counters = pages.counters
    while counters.nodes < count:
        if not has_nodes(pages, 1):
            return
        discover(pages, counters.nodes)
    for node in range(count):
        if not ensure_node(pages, node):
            return
