"""The state of a subgraph walk: its nodes by position, and counts of the ways others adjoin them.

Each node's mark has a bit for each list of a member that shows it. Counting the marks as they
change tells the shape of every subgraph one node larger, without going through those.
"""

from typing import NamedTuple

import numpy as np

from netsonde.compiled import helper, inline, int64
from netsonde.pages import codes
from netsonde.pages.arrays import Pages
from netsonde.pages.buffer import Array
from netsonde.strategies.walking import side_of

MOST_NODES = 5
MEMBER, LEFT_OUT = 1 << 2 * MOST_NODES, 2 << 2 * MOST_NODES


class SubgraphState(NamedTuple):
    nodes: Array
    """By position: its node, or UNKNOWN."""
    rows: Array
    """By position: a bit for each position that it is joined to, either way."""
    marks: Array
    around: Array
    """By mark: how many nodes have it. Only marks between zero and SEATED are counted right."""


def empty_subgraph(subgraph: int, nodes: int) -> SubgraphState:
    return SubgraphState(
        np.full(subgraph, codes.UNKNOWN),
        np.zeros(subgraph, np.int64),
        np.zeros(nodes, np.uint16),
        np.zeros(2 * LEFT_OUT, np.int64),
    )


@helper
def put(pages: Pages, subgraph: SubgraphState, position: int, node: int) -> None:
    """Put a node at a position, in place of any other. UNKNOWN empties it."""
    if subgraph.nodes[position] == node:
        return
    for owner in int64(subgraph.nodes[position]), node:
        if owner >= 0:
            _flip(subgraph, owner, MEMBER)
            start, first_bit = (
                int64(pages.nodes[owner].start),
                (1 + pages.counters.directed) * position,
            )
            for slot in range(start, start + pages.nodes[owner].size):
                _flip(subgraph, pages.slots[slot], 1 << first_bit + side_of(pages, owner, slot))
    subgraph.nodes[position] = node
    subgraph.rows[:] = 0
    for one, owner in enumerate(subgraph.nodes):
        adjacent = adjacent_positions(pages, subgraph.marks[owner]) if owner >= 0 else 0
        subgraph.rows[one] |= adjacent
        for other in range(len(subgraph.nodes)):
            subgraph.rows[other] |= (adjacent >> other & 1) << one


@inline
def _flip(subgraph: SubgraphState, node: int, bit: int) -> None:
    mark = subgraph.marks[np.uint64(node)]
    subgraph.marks[np.uint64(node)] = mark ^ bit
    subgraph.around[mark] -= 1
    subgraph.around[np.uint64(mark ^ bit)] += 1


@inline
def marks_of(pages: Pages, subgraph: SubgraphState) -> int:
    """The bound below which lies every mark of a neighbour outside the subgraph."""
    return 1 << (1 + int64(pages.counters.directed)) * len(subgraph.nodes)


@inline
def adjacent_positions(pages: Pages, mark: int) -> int:
    """A bit for each position that the mark shows an edge to."""
    if not pages.counters.directed:
        return mark & (1 << MOST_NODES) - 1
    adjacent = 0
    for position in range(MOST_NODES):
        adjacent |= (mark >> 2 * position & 3 != 0) << position
    return adjacent


@inline
def joins(subgraph: SubgraphState, among: int, adjacent: int) -> bool:
    """Whether those positions and a node with those edges are connected."""
    reached, before = adjacent & among, 0
    while reached != before:
        before = reached
        for position in range(len(subgraph.rows)):
            reached |= subgraph.rows[position] * (reached >> position & 1) & among
    return reached == among


@helper
def swaps(pages: Pages, subgraph: SubgraphState) -> int:
    """How many connected subgraphs differ from this one in a single node."""
    count, everyone = 0, (1 << len(subgraph.nodes)) - 1
    for mark in range(1, marks_of(pages, subgraph)):
        if subgraph.around[mark]:
            adjacent = adjacent_positions(pages, mark)
            for position in range(len(subgraph.nodes)):
                count += subgraph.around[mark] * joins(subgraph, everyone ^ 1 << position, adjacent)
    return count


@helper
def code_of(subgraph: SubgraphState, among: int, arcs: bool) -> tuple[int, int]:
    """The edges among those positions as bits, each one's to those before it; and how many bits.

    With `arcs` an edge has two: from the earlier position, and to it.
    """
    code = bits = 0
    for later in range(len(subgraph.nodes)):
        for earlier in range(later):
            if among >> later & among >> earlier & 1:
                if arcs:
                    code |= (subgraph.marks[subgraph.nodes[later]] >> 2 * earlier & 3) << bits
                else:
                    code |= (subgraph.rows[later] >> earlier & 1) << bits
                bits += 1 + arcs
    return code, bits


@inline
def code_bits(pages: Pages, mark: int, arcs: bool) -> int:
    """The bits that one more node adds to the code of all the positions."""
    return mark & MEMBER - 1 if arcs else adjacent_positions(pages, mark)
