"""Numbering the edges of a source that does not number them itself."""

import numpy as np

from netsonde.compiled import inline, kernel, prefetch
from netsonde.pages import codes
from netsonde.pages.arrays import Record
from netsonde.pages.buffer import Array
from netsonde.pages.rng import splitmix64

# Self-loops are never listed, so `ends` is zero only in an empty cell.
_CELL = np.dtype([("ends", "u8"), ("key", "u4")])


class EdgeKeys:
    """A hash table from an edge's two ends to its key. Keys count up from zero."""

    def __init__(self, directed: bool) -> None:
        self.count = 0
        self._directed = directed
        self._cells = np.zeros(1024, _CELL)

    def number(self, replies: Array, neighbors: Array, keys: Array) -> None:
        """Write to `keys` the edge of each entry on those of the replies that are lists."""
        if not len(replies):
            return
        needed = 3 * (self.count + int(replies[-1]["stop"] - replies[0]["start"])) // 2
        if needed > len(self._cells):
            cells = np.zeros(1 << needed.bit_length(), _CELL)
            _refill(self._cells, cells)
            self._cells = cells
        self.count = _number(self._cells, self.count, self._directed, replies, neighbors, keys)


@inline
def _first_cell(cells: Array, ends: np.uint64) -> int:
    return int(np.int64(splitmix64(ends) >> np.uint64(1))) & (len(cells) - 1)


@inline
def _cell_for(cells: Array, ends: np.uint64) -> int:
    place = _first_cell(cells, ends)
    while cells[place].ends and cells[place].ends != ends:
        place = (place + 1) & (len(cells) - 1)
    return place


@kernel
def _refill(old: Array, new: Array) -> None:
    for cell in old:
        if cell.ends:
            moved = new[_cell_for(new, cell.ends)]
            moved.ends, moved.key = cell.ends, cell.key


@inline
def _ends(reply: Record, neighbor: int, directed: bool) -> np.uint64:
    source, target = np.int64(reply.node), np.int64(neighbor)
    if reply.side % 2 or (not directed and target < source):
        source, target = target, source
    return np.uint64(source << 32 | target)


@kernel
def _number(
    cells: Array, count: int, directed: bool, replies: Array, neighbors: Array, keys: Array
) -> int:
    for reply in replies:
        if reply.kind != codes.LIST:
            continue
        for entry in range(reply.start, reply.stop):
            prefetch(cells, _first_cell(cells, _ends(reply, neighbors[entry], directed)))
        for entry in range(reply.start, reply.stop):
            ends = _ends(reply, neighbors[entry], directed)
            cell = cells[_cell_for(cells, ends)]
            if not cell.ends:
                cell.ends, cell.key = ends, count
                count += 1
            keys[entry] = cell.key
    return count
