"""The high-salience skeleton (Grady, Thiemann and Brockmann 2012).

A link's salience is the share of the roots in its component from which it lies on some shortest
path. Nearby roots reach the nodes in nearly the same order. So one root's order is found by
Dijkstra's algorithm, and the distances from many are then settled by sweeps in that order, side by
side in vector registers.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph, csr_array

from netsonde import checks
from netsonde.backbones.edges import Array, Scored, ScoredGraph
from netsonde.backbones.paths import TIED, WeightedLists, lists_of
from netsonde.compiled import helper, kernel
from netsonde.heap import Heap, empty_heap, put, remove

_LANES = 32
_WORK_A_CALL = 1 << 21  # between which Ctrl-C gets through


class _Search(NamedTuple):
    waiting: Array
    """By node: whether it is a root that is still to do."""
    nearest: Array
    """By node: its distance from the first root."""
    order: Array
    heap: Heap
    """Keyed by negated distance."""
    distances: Array
    """By node and root."""
    stale: Array


def high_salience(
    network: ScoredGraph, roots: int | None = None, seed: int | None = None
) -> Scored:
    """The salience of each edge.

    With `roots`, only that many random ones of each component are searched from.
    """
    lists, count, links = lists_of(network), network.count, network.links
    matrix = csr_array((lists.lengths, lists.neighbors, lists.offsets), (count, count))
    labels = csgraph.connected_components(matrix, directed=False)[1]
    sizes, waiting, bound = np.bincount(labels), np.ones(count, bool), 0.0
    if roots is not None and checks.whole_number("roots", roots, 1) < sizes.max(initial=0):
        rng = np.random.default_rng(checks.seed(seed))
        order = np.lexsort((rng.permutation(count)[network.id_ranks - 1], labels))
        waiting[order] = np.arange(count) - (sizes.cumsum() - sizes)[labels[order]] < roots
        sizes = np.minimum(sizes, roots)
        bound = math.sqrt(math.log(2 * len(links.weights) / 0.05) / (2 * roots))  # Hoeffding
    search = _Search(
        waiting,
        np.full(count, np.inf),
        np.empty(count, np.uint32),
        empty_heap(count),
        np.empty((count, _LANES)),
        np.zeros(count, bool),
    )
    uses, root = np.zeros(len(lists.links), np.int64), 0
    while root < count:
        root = _count_uses(lists, search, root, uses)
    scores = np.bincount(lists.links, uses, len(links.weights)) / sizes[labels[links.sources]]
    return Scored(np.minimum(scores, 1), least_score=lambda: 0.5, error_bound=bound)


@kernel
def _count_uses(lists: WeightedLists, search: _Search, root: int, uses: Array) -> int:
    """Count the shortest-path trees that use each entry, and return the next root."""
    work, distances = 0, search.distances
    while root < len(search.waiting) and work < _WORK_A_CALL:
        if search.waiting[root]:
            order = search.order[: _dijkstra(lists, search, root)]
            lanes = 0
            for node in order:
                distances[node, :] = search.nearest[node] = np.inf
                if search.waiting[node] and lanes < _LANES:
                    distances[node, lanes], search.waiting[node], search.stale[node] = (
                        0,
                        False,
                        True,
                    )
                    lanes += 1
            # Against the order, a sweep gets one step further; so every third goes the other way.
            sweeps = 0
            while _sweep(lists, search, order, sweeps % 3 == 2):
                sweeps += 1
            for node in order:
                here = distances[node]
                for entry in range(lists.offsets[node], lists.offsets[node + 1]):
                    there, length, used = distances[lists.neighbors[entry]], lists.lengths[entry], 0
                    for lane in range(len(here)):
                        used += (here[lane] + length <= there[lane] * TIED) & (here[lane] < np.inf)
                    uses[entry] += used
                    work += 1
        root += 1
    return root


@helper
def _dijkstra(lists: WeightedLists, search: _Search, root: int) -> int:
    """Puts the nodes that the root reaches in order, and gives their number."""
    nearest, heap, reached = search.nearest, search.heap, 0
    nearest[root] = 0
    put(heap, root, 0.0)
    while heap.items[0]:
        distance, node = -heap.keys[1], heap.items[1]
        remove(heap, node)
        search.order[reached] = node
        reached += 1
        for entry in range(lists.offsets[node], lists.offsets[node + 1]):
            neighbor, further = lists.neighbors[entry], distance + lists.lengths[entry]
            if further < nearest[neighbor]:
                nearest[neighbor] = further
                put(heap, neighbor, -further)
    return reached


@helper
def _sweep(lists: WeightedLists, search: _Search, order: Array, backward: bool) -> bool:
    """Pass on the distances that have changed. False if none had."""
    distances, stale, any_stale = search.distances, search.stale, False
    for place in range(len(order)):
        node = order[len(order) - 1 - place if backward else place]
        if stale[node]:
            stale[node], any_stale, here = False, True, distances[node]
            for entry in range(lists.offsets[node], lists.offsets[node + 1]):
                neighbor, length = lists.neighbors[entry], lists.lengths[entry]
                there, shorter = distances[neighbor], False
                for lane in range(len(here)):
                    further = here[lane] + length
                    shorter |= further < there[lane]
                    there[lane] = further if further < there[lane] else there[lane]
                stale[neighbor] |= shorter
    return any_stale
