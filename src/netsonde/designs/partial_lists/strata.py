"""Post-stratification of the neighbours that a walk drew.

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
from netsonde.pages.buffer import Array

_FOUND_HERE, _FOUND_BEFORE, _COUNTED = range(1, 4)  # zero is for a node that was never drawn
STRATA = 24


class PostStrata(NamedTuple):
    drawn: Array
    """By stratum and batch."""
    offered: Array
    """What `drawn` was expected to be."""
    finders: Array
    """By node: whose list was the first to show it."""

    @property
    def factors(self) -> Array:
        """The post-stratification factor of each stratum. Adding one keeps a rare one's near 1."""
        return np.asarray((self.offered.sum(axis=1) + 1) / (self.drawn.sum(axis=1) + 1))

    @property
    def influences(self) -> Array:
        """By stratum and batch: the share that it added to the factor, to first order."""
        influences = self.offered - self.factors[:, None] * self.drawn
        influences /= self.offered.sum(axis=1, keepdims=True) + 1
        return np.asarray(influences - influences.mean(axis=1, keepdims=True))


def empty_strata(pages: Pages, batches: int) -> PostStrata:
    calls = pages.calls[: pages.counters["calls"]]
    finders = np.zeros(pages.counters["nodes"], np.uint32)
    found = calls["node"].repeat(np.diff(calls["nodes"], prepend=0).astype(int))
    finders[: len(found)] = found
    return PostStrata(np.zeros((STRATA, batches)), np.zeros((STRATA, batches)), finders)


@inline
def stratum_of(
    pages: Pages, post_strata: PostStrata, owner: int, node: int, by_counts: bool
) -> int:
    """The stratum of a neighbour.

    It must not depend on whether the node was drawn. Two strata span a doubling of the count.
    """
    if by_counts and pages.nodes[node].known & codes.COUNTED:
        count = float(pages.counts[node, 0]) + pages.counts[node, 1] * pages.counters.directed
        return min(_COUNTED + int(2 * math.log2(max(count, 1))), STRATA - 1)
    return _FOUND_HERE if post_strata.finders[node] == owner else _FOUND_BEFORE
