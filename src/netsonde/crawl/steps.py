"""Single needs as kernels, for the parts of a crawl that are written in Python."""

from netsonde.compiled import kernel
from netsonde.pages import codes
from netsonde.pages.affiliations import buy_affiliations, need_random_group
from netsonde.pages.arrays import Pages
from netsonde.pages.need import need_node, need_page, need_random, need_step, visit
from netsonde.pages.receive import buy_lookup, buy_page, discover, has_nodes, has_slots
from netsonde.pages.supply import Array


@kernel
def index_for(pages: Pages, key: int) -> int:
    return discover(pages, key)


@kernel
def read_node(pages: Pages, node: int) -> None:
    need_node(pages, node)


@kernel
def read_page(pages: Pages, node: int, side: int, number: int) -> None:
    need_page(pages, node, side, number)


@kernel
def draw_node(pages: Pages) -> None:
    need_random(pages)


@kernel
def look_up(pages: Pages, kind: int, nodes: Array) -> None:
    if has_slots(pages, len(nodes)):
        for position in range(len(nodes)):
            pages.slots[pages.meter.slots + position] = nodes[position]
        buy_lookup(pages, kind, len(nodes))


@kernel
def step_to(pages: Pages, node: int) -> None:
    if need_step(pages, node):
        visit(pages, node, 0)


@kernel
def play_back(pages: Pages, calls: int) -> None:
    """Ask for the tape's replies in their order, up to that many calls."""
    meter, supply = pages.meter, pages.supply
    while meter.calls < calls and not meter.halt:
        reply = supply.replies[meter.calls]
        size = reply.stop - reply.start
        if not (has_nodes(pages, size + 1) and has_slots(pages, size)):
            return
        if reply.side >= codes.GROUPS and reply.kind == codes.LIST:
            buy_affiliations(pages, supply.index_of[reply.node] - 1, reply.side)
        elif reply.side >= codes.GROUPS:
            need_random_group(pages)
        elif reply.kind == codes.LIST:
            buy_page(pages, discover(pages, reply.node), reply.side, reply.number)
        elif reply.kind == codes.RANDOM:
            need_random(pages)
        else:
            for place in range(size):
                pages.slots[meter.slots + place] = discover(
                    pages, supply.neighbors[reply.start + place]
                )
            buy_lookup(pages, reply.kind, size)


@kernel
def reaches_open_node(pages: Pages, origins: Array, reached: Array, queue: Array) -> bool:
    """Whether a walk from the origins could come to a node that is not yet settled."""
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
    meter = pages.meter
    while meter.nodes < count:
        if not has_nodes(pages, 1):
            return
        discover(pages, meter.nodes)
    for node in range(count):
        if not need_node(pages, node):
            return
