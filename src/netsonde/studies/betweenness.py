"""Betweenness from sampled pivots, by Brandes's algorithm."""

import numpy as np

from netsonde.compiled import kernel
from netsonde.graph.core import Graph
from netsonde.pages.buffer import Array
from netsonde.sources.adjacency import adjacency


def betweenness(graph: Graph, pivots: Array) -> Array:
    """Betweenness in an undirected graph up to a constant, from the pivots' paths."""
    lists, count = adjacency(graph), graph.num_nodes
    scores, depths = np.zeros(count), np.empty(count, np.int32)
    steps = np.empty((len(lists.neighbors) // 2 + 1, 2), np.uint32)
    queue, sums = np.empty(count + 1, np.uint32), np.empty((count, 2))
    _accumulate(lists.offsets, lists.neighbors, pivots, depths, queue, steps, sums, scores)
    # Sums in another order differ in their last digits, which must not split equal scores.
    return scores.astype(np.float32)


@kernel
def _accumulate(
    offsets: Array,
    neighbors: Array,
    pivots: Array,
    depths: Array,
    queue: Array,
    steps: Array,
    sums: Array,
    scores: Array,
) -> None:
    """Accumulate the dependencies of the pivots.

    `sums` holds each node's number of shortest paths, and its dependency over that number.
    """
    one = np.uint64(1)
    for pivot in pivots:
        depths[:], sums[:] = len(depths), 0
        depths[pivot], sums[pivot, 0], queue[0] = 0, 1, pivot
        head, tail, taken = np.uint64(0), one, np.uint64(0)
        # Whether a neighbour is new is a coin toss, so write either way and never branch on it.
        while head < tail:
            node = queue[head]
            head += one
            deeper = depths[node] + 1
            for entry in range(offsets[node], offsets[node + one]):
                neighbor = neighbors[entry]
                depth = depths[neighbor]
                queue[tail], steps[taken, 0], steps[taken, 1] = neighbor, node, neighbor
                tail += np.uint64(depth > deeper)
                taken += np.uint64(depth >= deeper)
                depths[neighbor] = min(depth, deeper)
        for step in steps[:taken]:
            sums[step[1], 0] += sums[step[0], 0]
        for step in steps[:taken][::-1]:
            sums[step[0], 1] += 1 / sums[step[1], 0] + sums[step[1], 1]
        for node in queue[1:tail]:
            scores[node] += sums[node, 0] * sums[node, 1]
