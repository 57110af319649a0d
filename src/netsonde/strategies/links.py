"""Selections that follow from the trace: its nodes, or the edges that its steps took."""

import numpy as np

from netsonde.compiled import inline, kernel
from netsonde.graph.core import Graph
from netsonde.pages.arrays import Pages
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import visit
from netsonde.pages.rng import GOLDEN


@inline
def visit_linked(pages: Pages, node: int, other: int, inward: bool) -> None:
    """`visit`, noting an edge to the other node, or from it if `inward`. UNKNOWN notes none."""
    pages.notes[pages.counters.steps] = 2 * (other + 1) + inward
    visit(pages, node, 0)


def noted_links(pages: Pages) -> tuple[Array, Array]:
    """The tails and heads of the edges that `visit_linked` noted."""
    steps = np.flatnonzero(pages.notes[: pages.counters["steps"]] > 1)
    nodes, notes = pages.trace[steps], pages.notes[steps]
    others, inward = (notes >> 1) - 1, notes & 1 > 0
    return np.where(inward, others, nodes), np.where(inward, nodes, others)


def marked(count: int, *rows: Array) -> Array:
    marks = np.zeros(count, bool)
    for some in rows:
        marks[some] = True
    return marks


def visited(seen: Graph, pages: Pages) -> Array:
    return marked(seen.num_nodes, pages.trace[: pages.counters["steps"]])


def among_visited(seen: Graph, pages: Pages) -> Graph:
    return seen.subgraph(visited(seen, pages), np.ones(seen.num_edges, bool))


def edge_rows(seen: Graph, tails: Array, heads: Array) -> Array:
    """The row of the edge from each tail to its head, or else of the reverse. One must exist."""
    size = 4 << min(len(tails), seen.num_edges).bit_length()
    rows = np.empty(len(tails), np.int64)
    table = np.zeros(size, np.uint64), np.full((size, 2), -1, np.int32)
    ends = marked(seen.num_nodes, tails, heads)
    _find_rows(seen.sources, seen.targets, tails, heads, ends, *table, rows)
    return rows


def on_rows(seen: Graph, rows: Array, nodes: Array | None = None) -> Graph:
    """Those edges, on the marked nodes or else on their own ends."""
    part = seen.with_edges(marked(seen.num_edges, rows))
    nodes = marked(seen.num_nodes, part.sources, part.targets) if nodes is None else nodes
    return part.subgraph(nodes, np.ones(part.num_edges, bool))


@kernel
def _find_rows(
    sources: Array,
    targets: Array,
    tails: Array,
    heads: Array,
    ends: Array,
    keys: Array,
    found: Array,
    rows: Array,
) -> None:
    for pair in range(len(tails)):
        keys[_place(keys, tails[pair], heads[pair])] = _key(tails[pair], heads[pair])
    for edge in range(len(sources)):
        source, target = sources[edge], targets[edge]
        if ends[np.uint32(source)] & ends[np.uint32(target)]:
            found[_place(keys, source, target), int(source > target)] = edge
    for pair in range(len(tails)):
        place, way = _place(keys, tails[pair], heads[pair]), int(tails[pair] > heads[pair])
        rows[pair] = found[place, way] if found[place, way] >= 0 else found[place, 1 - way]


@inline
def _key(one: int, other: int) -> np.uint64:
    return np.uint64(min(one, other) << 32 | max(one, other))


@inline
def _place(keys: Array, one: int, other: int) -> int:
    """Where the pair is in the hash table, or else an empty place."""
    key, last = _key(one, other), len(keys) - 1
    place = int(np.int64(key * GOLDEN >> np.uint64(32))) & last
    while keys[place] and keys[place] != key:
        place = (place + 1) & last
    return place
