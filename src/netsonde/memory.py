"""Arrays on huge pages.

A crawl writes megabytes in a few milliseconds. Touching that much for the first time in pages of
4 kB takes longer than the crawl, and in pages of 2 MB a tenth as long.
"""

import math
import mmap
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_HUGE_PAGE = 2 << 20
_LEAST_MAPPING = 16 * _HUGE_PAGE  # what is never touched takes no memory
_LEAST_ARRAY = 64 << 10
_CACHE_LINE = 64


class Block:
    """Hands out arrays that lie side by side. Their memory is freed when all of them are."""

    def __init__(self) -> None:
        self._free: NDArray[np.uint8] = np.empty(0, np.uint8)

    def zeros(self, shape: int | tuple[int, ...], kind: DTypeLike) -> NDArray[Any]:
        size = (shape if isinstance(shape, int) else math.prod(shape)) * np.dtype(kind).itemsize
        if size < _LEAST_ARRAY:
            return np.zeros(shape, kind)
        if size > len(self._free):
            self._free = _mapped(max(size, _LEAST_MAPPING))
        array: NDArray[Any] = np.ndarray(shape, kind, self._free)
        self._free = self._free[size + -size % _CACHE_LINE :]
        return array


def _mapped(size: int) -> NDArray[np.uint8]:
    memory = mmap.mmap(-1, size + _HUGE_PAGE, access=mmap.ACCESS_COPY)
    with suppress(AttributeError, OSError):  # only Linux takes the advice
        memory.madvise(mmap.MADV_HUGEPAGE)
    whole = np.frombuffer(memory, np.uint8)
    return whole[-whole.__array_interface__["data"][0] % _HUGE_PAGE :]
