"""Exact distances from a growing group, and exact gains, by pruned breadth-first search."""

import numpy as np

from netsonde.closeness.edge_file import EdgeFile
from netsonde.compiled import kernel
from netsonde.pages.buffer import Array

_WIDE_LEVEL = 32
"""A level with more than one node in this many is put in file order before its lists are read."""


class Group:
    def __init__(self, lists: EdgeFile, worth: list[float]) -> None:
        self.lists, self.worth = lists, np.array(worth)
        self.nearest = np.full(len(lists.ids), len(worth) - 1, np.uint8)
        """Each node's distance from the group, or one more than the hops that count."""
        self.rows: list[int] = []
        self.gains: list[float] = []
        self.work = 0
        """How many nodes and list entries the searches have read."""
        self._trial = self.nearest.copy()
        self._queue = np.empty(len(lists.ids), np.uint32)

    def gain(self, row: int) -> float:
        """What the node would add."""
        return self._search(row, keep=False)

    def add(self, row: int) -> None:
        self.rows.append(row)
        self.gains.append(self._search(row, keep=True))

    def _search(self, row: int, keep: bool) -> float:
        lists = self.lists.offsets, self.lists.neighbors
        gain, work = _search(*lists, self.worth, self.nearest, self._trial, self._queue, row, keep)
        self.work += work
        return gain


@kernel
def _search(
    offsets: Array,
    neighbors: Array,
    worth: Array,
    nearest: Array,
    trial: Array,
    queue: Array,
    start: int,
    keep: bool,
) -> tuple[float, int]:
    """A pruned breadth-first search.

    Goes on only through nodes that it brings nearer. `trial` equals `nearest` on return.
    """
    queue[0], trial[start] = start, 0
    first, end, work = 0, 1, 0
    for hop in range(1, len(worth) - 1):
        last = end
        for node in queue[first:last]:
            work += 1 + offsets[node + 1] - offsets[node]
            for other in neighbors[offsets[node] : offsets[node + 1]]:
                if trial[other] > hop:
                    trial[other], queue[end] = hop, other
                    end += 1
        first = last
        if first == end:
            break
        if (end - first) * _WIDE_LEVEL > len(trial):
            end = first
            for node in range(len(trial)):
                if (trial[node] == hop) & (nearest[node] > hop):
                    queue[end] = node
                    end += 1
    gain = 0.0
    for node in queue[:end]:
        gain += worth[trial[node]] - worth[nearest[node]]
        if keep:
            nearest[node] = trial[node]
        else:
            trial[node] = nearest[node]
    return gain, work + end
