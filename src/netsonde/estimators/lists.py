"""Compressed sparse rows of integers, and their intersections."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from netsonde.compiled import kernel, view
from netsonde.pages.buffer import Array

_PAIRS_AT_ONCE = 1 << 18


class Lists(NamedTuple):
    """Compressed sparse rows. All three arrays are of uint32."""

    starts: Array
    sizes: Array
    items: Array
    width: int
    """Every item is below this."""

    @classmethod
    def from_matrix(cls, matrix: csr_array[np.float64]) -> Self:
        offsets = matrix.indptr.astype(np.uint32)
        return cls(
            offsets[:-1], np.diff(offsets), matrix.indices.astype(np.uint32), matrix.shape[1]
        )

    def matrix(
        self, rows: Array | None = None, columns: Array | None = None
    ) -> csr_array[np.float64]:
        """A one for each entry, repeats apart, of the rows and columns that are marked."""
        offsets = np.zeros(len(self.sizes) + 1, np.int64)
        items = np.empty(self.sizes.sum(dtype=np.int64) + 1, np.int32)
        rows = np.ones(len(self.sizes), bool) if rows is None else rows
        _pack(self, rows, np.ones(self.width, bool) if columns is None else columns, offsets, items)
        arrays = np.ones(offsets[-1]), items[: offsets[-1]], offsets.astype(np.int32)
        return csr_array(arrays, (len(self.sizes), self.width))

    def distinct(self) -> "Lists":
        matrix = self.matrix()
        matrix.sum_duplicates()
        return Lists.from_matrix(matrix)


def in_common(lists: Lists, firsts: Array, seconds: Array) -> Array:
    """For each pair of rows, how many pairs of their entries are equal."""
    return _overlaps(lists, lists, firsts, seconds, either_way=True)


def times_listed(lists: Lists, owners: Array, items: Array) -> Array:
    each = np.arange(lists.width, dtype=np.uint32)
    alone = Lists(each, np.ones(lists.width, np.uint32), each, lists.width)
    return _overlaps(lists, alone, owners, items, either_way=False)


def _overlaps(marked: Lists, read: Lists, firsts: Array, seconds: Array, either_way: bool) -> Array:
    count = len(firsts)
    counts = np.empty(count, np.int32)
    _count_overlaps(
        marked,
        read,
        np.require(firsts, np.uint32, ["C", "W"]),
        np.require(seconds, np.uint32, ["C", "W"]),
        either_way,
        np.zeros(len(marked.sizes) + 2, np.uint32),
        np.empty((count, 2), np.uint32),
        np.zeros(marked.width, np.uint8),
        np.zeros((len(read.sizes), 2), np.uint32),
        counts,
    )
    return counts


@view
def row_of(lists: Lists, row: int) -> Array:
    start = np.uint64(lists.starts[np.uint64(row)])
    items: Array = lists.items[start : start + lists.sizes[np.uint64(row)]]
    return items


@kernel
def _pack(lists: Lists, rows: Array, columns: Array, offsets: Array, items: Array) -> None:
    filled = 0
    for row in range(len(rows)):
        if rows[row]:
            for item in row_of(lists, row):
                items[filled] = item
                filled += columns[item]
        offsets[row + 1] = filled


@kernel
def _count_overlaps(
    marked: Lists,
    read: Lists,
    firsts: Array,
    seconds: Array,
    either_way: bool,
    heads: Array,
    grouped: Array,
    marks: Array,
    answers: Array,
    counts: Array,
) -> None:
    """Count the equal entries of each pair of rows.

    Pairs are grouped by their longer list, which is marked once. Only the shorter is read.
    """
    for pair in range(len(firsts)):
        turned = either_way and marked.sizes[firsts[pair]] < marked.sizes[seconds[pair]]
        counts[pair] = seconds[pair] if turned else firsts[pair]
        heads[np.uint64(counts[pair] + 2)] += 1
    for owner in range(2, len(heads)):
        heads[owner] += heads[owner - 1]
    for pair in range(len(firsts)):
        longer = np.uint64(counts[pair])
        place = heads[longer + np.uint64(1)]
        grouped[place, 0], grouped[place, 1] = pair, firsts[pair] ^ seconds[pair] ^ longer
        heads[longer + np.uint64(1)] += 1
    for owner in range(len(marked.sizes)):
        if heads[owner] == heads[owner + 1]:
            continue
        for item in row_of(marked, owner):
            marks[item] += 1
        for place in range(heads[owner], heads[owner + 1]):
            answer = answers[grouped[place, 1]]
            if answer[0] != owner + 1:
                count = 0
                for item in row_of(read, grouped[place, 1]):
                    count += marks[item]
                answer[0], answer[1] = owner + 1, count
            counts[grouped[place, 0]] = answer[1]
        for item in row_of(marked, owner):
            marks[item] = 0


def sharing_pairs(matrix: csr_array[np.float64]) -> Iterator[tuple[Array, Array, Array]]:
    """Each pair of rows that have a column in common, once, and how many; some at a time."""
    rows, holders = Lists.from_matrix(matrix), Lists.from_matrix(matrix.T.tocsr())
    count = len(rows.sizes)
    tally, row = np.zeros(count, np.uint32), 0
    firsts, seconds, shared = np.empty((3, _PAIRS_AT_ONCE + count + 1), np.uint32)
    while row < count:
        row, found = _find_sharing(rows, holders, row, tally, firsts, seconds, shared)
        yield firsts[:found], seconds[:found], shared[:found]


@kernel
def _find_sharing(
    rows: Lists,
    holders: Lists,
    row: int,
    tally: Array,
    firsts: Array,
    seconds: Array,
    shared: Array,
) -> tuple[int, int]:
    found = np.uint64(0)
    while row < len(tally) and found < _PAIRS_AT_ONCE:
        first = found
        for column in row_of(rows, row):
            for other in row_of(holders, column):
                if other >= row:
                    break
                seconds[found] = other
                found += np.uint64(tally[other] == 0)
                tally[other] += 1
        for pair in range(first, found):
            firsts[pair], shared[pair] = row, tally[seconds[pair]]
            tally[seconds[pair]] = 0
        row += 1
    return row, int(np.int64(found))
