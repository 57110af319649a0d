"""Lazy greedy selection. Sketches put the candidates in order, and exact searches decide."""

import heapq
import math
from collections.abc import Iterator

import numpy as np

from netsonde.closeness.search import Group
from netsonde.closeness.sketches import REGISTERS, estimated_gains
from netsonde.pages.buffer import Array

_STANDARD_ERRORS = 4
"""How far above its estimate a gain is taken to be at most."""
_TOLERANCE = 0.01
"""No further sketch is made for a doubt below this share of the group's value."""
_MOST_SKETCHES = 6
# What one choice may spend on searches, in passes over the graph.
_PASSES_BEFORE_SKETCHING = 2
_PASSES_AFTER_A_SKETCH = 12
_LEAST_PASS = 100_000
_SEARCH_OVERHEAD = 200


def grow(group: Group, size: int, rng: np.random.Generator) -> None:
    one_pass = max(len(group.nearest) + len(group.lists.neighbors), _LEAST_PASS)
    queue = _Queue(group)
    while len(group.rows) < size:
        if not group.rows or queue.settle(_PASSES_BEFORE_SKETCHING * one_pass):
            total = np.zeros(len(group.nearest))
            for count in range(1, _MOST_SKETCHES + 1):
                total += estimated_gains(group, rng)
                margin = 1 + _STANDARD_ERRORS / math.sqrt(count * REGISTERS)
                queue.reorder(total * (margin / count))
                doubt = queue.settle(_PASSES_AFTER_A_SKETCH * one_pass)
                if doubt <= _TOLERANCE * (sum(group.gains) + queue.best_gain):
                    break
        group.add(queue.take_best())


class _Queue:
    """Candidates by their bounds, which enter a heap one at a time, since few are ever reached."""

    def __init__(self, group: Group) -> None:
        self._group = group
        # Gains only fall as the group grows, so one that was measured stays an upper bound.
        self._measured = np.full(len(group.nearest), np.inf)
        self._waiting: Iterator[tuple[float, int]] = iter(())
        self._admitted = -1
        self._stale: list[tuple[float, int]] = []
        self._fresh: list[tuple[float, int]] = []
        """Those searched since the group last grew. Both heaps hold negated gains."""

    @property
    def best_gain(self) -> float:
        return -self._fresh[0][0] if self._fresh else -math.inf

    def reorder(self, bounds: Array) -> None:
        bounds = np.minimum(bounds, self._measured)
        unsearched = self._group.nearest > 0
        unsearched[[row for _, row in self._fresh]] = False
        order = np.argsort(-bounds, kind="stable")
        self._waiting = ((-float(bounds[row]), int(row)) for row in order[unsearched[order]])
        self._stale.clear()
        self._admit()

    def settle(self, work: int) -> float:
        """Search until no bound exceeds the best gain. Gives the excess if the work ends first."""
        limit = self._group.work + work
        while self._stale and (doubt := -self._stale[0][0] - self.best_gain) > 0:
            if self._group.work > limit:
                return doubt
            _, row = heapq.heappop(self._stale)
            if row == self._admitted:
                self._admit()
            self._measured[row] = gain = self._group.gain(row)
            heapq.heappush(self._fresh, (-gain, row))
            limit -= _SEARCH_OVERHEAD
        return 0.0

    def take_best(self) -> int:
        _, best = heapq.heappop(self._fresh)
        while self._fresh:
            heapq.heappush(self._stale, self._fresh.pop())
        return best

    def _admit(self) -> None:
        if candidate := next(self._waiting, None):
            self._admitted = candidate[1]
            heapq.heappush(self._stale, candidate)
