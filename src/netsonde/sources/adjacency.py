"""A graph's neighbour lists, as a simulated service would hold them."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from netsonde.compiled import kernel
from netsonde.graph.core import Graph
from netsonde.pages.buffer import Array

ORDERS = ("given", "recent", "degree", "age", "random")


class Adjacency(NamedTuple):
    """The fields of `PageBuffer` with the same names. Self-loops are left out."""

    offsets: Array
    neighbors: Array
    edges: Array
    lengths: Array
    """By node and side."""
    longest: int
    typical: float
    """The mean length of the list that an entry is in, and so of those that a crawl reads."""


_in_given_order: WeakKeyDictionary[Graph, Adjacency] = WeakKeyDictionary()


def adjacency(graph: Graph) -> Adjacency:
    """Lists in the order of the graph's edges, built once for each graph."""
    if graph not in _in_given_order:
        sides = 1 + graph.directed
        offsets = np.zeros(sides * graph.num_nodes + 2, np.uint32)
        neighbors, edges = np.zeros((2, 2 * graph.num_edges), np.uint32)
        _fill_lists(
            _frozen(graph.sources), _frozen(graph.targets), sides, offsets, neighbors, edges
        )
        offsets, lengths = offsets[:-1], np.diff(offsets[:-1]).astype(np.int64).reshape(-1, sides)
        _in_given_order[graph] = Adjacency(
            offsets,
            neighbors[: offsets[-1]],
            edges[: offsets[-1]],
            lengths,
            int(lengths.max(initial=0)),
            float(np.square(lengths, dtype=float).sum() / max(offsets[-1], 1)),
        )
    return _in_given_order[graph]


def degrees(graph: Graph) -> Array:
    """The length of each node's lists, joined."""
    lengths = adjacency(graph).lengths
    joined: Array = lengths[:, 0] + lengths[:, 1] if graph.directed else lengths[:, 0]
    return joined


def ordered(graph: Graph, order: str, rng: np.random.Generator) -> Adjacency:
    lists = adjacency(graph)
    if order == "given":
        return lists
    if order == "degree":
        rank = degrees(graph).max(initial=0) - degrees(graph)[lists.neighbors]
    elif order == "age":
        rank = lists.neighbors
    elif order == "recent":
        rank = graph.num_edges - lists.edges
    else:
        rank = rng.permutation(len(lists.edges))
    owner = np.repeat(np.arange(lists.lengths.size), lists.lengths.ravel())
    entries = np.argsort(owner << 32 | rank, kind="stable")
    return lists._replace(neighbors=lists.neighbors[entries], edges=lists.edges[entries])


def _frozen(ends: Array) -> Array:
    """The array as read-only and contiguous, since Numba compiles anew for each layout."""
    view = np.ascontiguousarray(ends, np.int32).view(np.uint32)
    view.flags.writeable = False
    return view


@kernel
def _fill_lists(
    sources: Array, targets: Array, sides: int, offsets: Array, neighbors: Array, edges: Array
) -> None:
    """A counting sort. `offsets` is kept one place ahead, so that filling leaves it right."""
    for edge in range(len(sources)):
        if sources[edge] != targets[edge]:
            offsets[sides * sources[edge] + 2] += 1
            offsets[sides * targets[edge] + sides + 1] += 1
    for row in range(2, len(offsets)):
        offsets[row] += offsets[row - 1]
    for edge in range(len(sources)):
        source, target = sources[edge], targets[edge]
        if source != target:
            for row, neighbor in (sides * source + 1, target), (sides * target + sides, source):
                neighbors[offsets[row]], edges[offsets[row]] = neighbor, edge
                offsets[row] += 1
