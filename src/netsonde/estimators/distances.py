"""Exact distances between all pairs, by breadth-first searches from 64 sources at once."""

import numpy as np

from netsonde.compiled import kernel, popcount
from netsonde.estimators.lists import Lists, row_of
from netsonde.pages.buffer import Array

_AT_ONCE = 64


def count_distances(lists: Lists, members: Array) -> Array:
    """By distance: how many pairs of members are that far apart."""
    count = len(members)
    counts, words = np.zeros(count + 1, np.int64), np.zeros((3, count), np.uint64)
    queues = np.empty((3, count + 1), np.uint32)
    sources = np.flatnonzero(members)
    # One call for each sweep lets Ctrl-C through.
    for first in range(0, len(sources), _AT_ONCE):
        _sweep(lists, members, sources[first : first + _AT_ONCE], words, queues, counts)
    return counts // 2


@kernel
def _sweep(
    lists: Lists,
    members: Array,
    sources: Array,
    words: Array,
    queues: Array,
    counts: Array,
) -> None:
    """A bit-parallel breadth-first search.

    Each bit of a node's words belongs to one source.
    """
    seen, front, arriving = words[0], words[1], words[2]
    active, touched, reached = queues[0], queues[1], queues[2]
    size = visited = len(sources)
    for bit, source in enumerate(sources):
        seen[source] = front[source] = np.uint64(1) << np.uint64(bit)
        active[bit] = reached[bit] = source
    distance = 0
    while size:
        distance += 1
        candidates = np.uint64(0)
        for node in active[:size]:
            bits = front[node]
            for neighbor in row_of(lists, node):
                touched[candidates] = neighbor
                candidates += np.uint64(arriving[neighbor] == 0)
                arriving[neighbor] |= bits
        size = 0
        for node in touched[:candidates]:
            bits = arriving[node] & ~seen[node]
            arriving[node] = 0
            if bits:
                reached[visited] = node
                visited += seen[node] == 0
                seen[node] |= bits
                front[node], active[size] = bits, node
                size += 1
                counts[distance] += popcount(bits) * members[node]
    for node in reached[:visited]:
        seen[node] = 0
