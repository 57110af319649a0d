"""Arrays on huge pages, which are used again once their arrays are gone.

A crawl writes megabytes in a few milliseconds. Touching that much for the first time in pages of
4 kB takes longer than the crawl, and in pages of 2 MB still a quarter as long.
"""

import math
import mmap
import weakref
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Shape = int | tuple[int, ...]

_HUGE_PAGE = 2 << 20
_USUAL_MAPPING = 24 * _HUGE_PAGE  # what is never touched takes no memory
_LEAST_ARRAY = 64 << 10
_CACHE_LINE = 64

_spare: deque[mmap.mmap] = deque(maxlen=6)


class Block:
    """Hands out arrays that lie side by side. Their memory is freed when all of them are."""

    def __init__(self) -> None:
        self._free: NDArray[np.uint8] = np.empty(0, np.uint8)
        self._used_before = False

    def empty(self, shape: Shape, kind: DTypeLike) -> NDArray[Any]:
        return self._take(shape, kind, zeroed=False)

    def zeros(self, shape: Shape, kind: DTypeLike) -> NDArray[Any]:
        return self._take(shape, kind, zeroed=True)

    def _take(self, shape: Shape, kind: DTypeLike, zeroed: bool) -> NDArray[Any]:
        size = (shape if isinstance(shape, int) else math.prod(shape)) * np.dtype(kind).itemsize
        if size < _LEAST_ARRAY:
            return np.zeros(shape, kind)
        if size > len(self._free):
            self._map(size)
        taken, self._free = self._free[:size], self._free[size + -size % _CACHE_LINE :]
        if zeroed and self._used_before:
            taken.fill(0)
        return np.ndarray(shape, kind, taken)

    def _map(self, size: int) -> None:
        usual, memory = size <= _USUAL_MAPPING, None
        if usual:
            with suppress(IndexError):
                memory = _spare.pop()
        self._used_before = memory is not None
        if memory is None:
            memory = mmap.mmap(-1, max(size, _USUAL_MAPPING) + _HUGE_PAGE, access=mmap.ACCESS_COPY)
            with suppress(AttributeError, OSError):  # only Linux takes the advice
                memory.madvise(mmap.MADV_HUGEPAGE)
        # Every view keeps this array alive, so it is the last to go.
        whole = np.frombuffer(memory, np.uint8)
        if usual:
            weakref.finalize(whole, _spare.append, memory).atexit = False
        self._free = whole[-whole.__array_interface__["data"][0] % _HUGE_PAGE :]
