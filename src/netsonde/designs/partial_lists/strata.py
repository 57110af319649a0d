"""Correcting a walk for its luck in the neighbours that it drew.

A page says something of every entry: its count, or else whether another list showed it first, which
a leaf's never does. That sorts them into strata. Each draw is compared with the entries around it,
and a stratum that was drawn more often than it was on offer has its weights lowered to match. The
factors tend to one, so a hint that is wrong or useless causes no bias.
"""

import math
from typing import NamedTuple

import numpy as np

from netsonde.compiled import inline
from netsonde.pages import codes
from netsonde.pages.arrays import Pages
from netsonde.pages.supply import Array

_FOUND_HERE, _FOUND_BEFORE, _COUNTED = range(1, 4)  # zero is for a node that was never drawn
STRATA = 24


class Luck(NamedTuple):
    drawn: Array
    """By stratum and batch."""
    offered: Array
    """What `drawn` was expected to be."""
    finders: Array
    """By node: whose list was the first to show it."""

    @property
    def factors(self) -> Array:
        """By stratum. One more of each keeps a rare one's near 1."""
        return np.asarray((self.offered.sum(axis=1) + 1) / (self.drawn.sum(axis=1) + 1))

    @property
    def pulls(self) -> Array:
        """By stratum and batch: the share that it added to the factor, to first order."""
        pulls = self.offered - self.factors[:, None] * self.drawn
        pulls /= self.offered.sum(axis=1, keepdims=True) + 1
        return np.asarray(pulls - pulls.mean(axis=1, keepdims=True))


def no_luck(pages: Pages, batches: int) -> Luck:
    calls = pages.calls[: pages.meter["calls"]]
    finders = np.zeros(pages.meter["nodes"], np.uint32)
    found = calls["node"].repeat(np.diff(calls["nodes"], prepend=0).astype(int))
    finders[: len(found)] = found
    return Luck(np.zeros((STRATA, batches)), np.zeros((STRATA, batches)), finders)


@inline
def stratum_of(pages: Pages, luck: Luck, owner: int, node: int, by_counts: bool) -> int:
    """It must not depend on whether the node was drawn. Two strata span a doubling of the count."""
    if by_counts and pages.nodes[node].known & codes.COUNTED:
        count = float(pages.counts[node, 0]) + pages.counts[node, 1] * pages.meter.directed
        return min(_COUNTED + int(2 * math.log2(max(count, 1))), STRATA - 1)
    return _FOUND_HERE if luck.finders[node] == owner else _FOUND_BEFORE
