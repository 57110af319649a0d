"""Numbering the edges of a source that does not number them itself."""

import numpy as np

from netsonde.compiled import inline, kernel
from netsonde.pages.arrays import fields
from netsonde.pages.chance import scramble
from netsonde.pages.supply import Array

# Self-loops are never listed, so `ends` is zero only in an empty cell.
_CELL = fields(u8="ends", u4="key")


class EdgeKeys:
    """A hash table from an edge's two ends to its key. Keys count up from zero."""

    def __init__(self, directed: bool) -> None:
        self.count = 0
        self._directed = directed
        self._cells = np.zeros(1024, _CELL)

    def number(self, owner: int, side: int, neighbors: Array, keys: Array) -> None:
        """Write to `keys` the edge of each neighbour on one of the owner's lists."""
        needed = 2 * (self.count + len(neighbors))
        if needed > len(self._cells):
            cells = np.zeros(1 << needed.bit_length(), _CELL)
            _refill(self._cells, cells)
            self._cells = cells
        self.count = _number(self._cells, self.count, owner, side, self._directed, neighbors, keys)


@inline
def _cell_for(cells: Array, ends: np.uint64) -> int:
    place = int(np.int64(scramble(ends) >> np.uint64(1))) & (len(cells) - 1)
    while cells[place].ends and cells[place].ends != ends:
        place = (place + 1) & (len(cells) - 1)
    return place


@kernel
def _refill(old: Array, new: Array) -> None:
    for cell in old:
        if cell.ends:
            moved = new[_cell_for(new, cell.ends)]
            moved.ends, moved.key = cell.ends, cell.key


@kernel
def _number(
    cells: Array, count: int, owner: int, side: int, directed: bool, neighbors: Array, keys: Array
) -> int:
    for entry in range(len(neighbors)):
        source, target = owner, int(neighbors[entry])
        if side == 1 or (not directed and target < source):
            source, target = target, source
        ends = np.uint64(source << 32 | target)
        cell = cells[_cell_for(cells, ends)]
        if not cell.ends:
            cell.ends, cell.key = ends, count
            count += 1
        keys[entry] = cell.key
    return count
