"""What the coincidences between far-apart parts of a crawl say: its scale, and if it has mixed."""

import numpy as np

from netsonde.compiled import kernel
from netsonde.estimators.figures import Figure, Weighted
from netsonde.estimators.known import Known
from netsonde.estimators.samples import Pairs
from netsonde.pages.supply import Array

_STRETCHES = 16
_LEAST_OVERLAP = 30
MODE = ["cn"]


def constant(
    known: Known, nodes: Weighted, ties: Pairs | None, independent: bool
) -> tuple[Figure, float]:
    """The factor c on every total, from sums over pairs of visits, which carry it twice.

    Two visits collide if they have a common neighbour (Hardiman and Katzir 2013). How many such
    pairs there are follows from the degrees only if every neighbour is readable. Otherwise they
    collide if they are neighbours, or failing a sample of ties, if they are the same node.
    """
    visits = nodes.matrix.copy()
    visits.sum_duplicates()
    if not known.refusals and MODE[0] == "cn":
        first = second = visits @ known.lists.matrix()
        expected = nodes.total(np.square(known.degrees(), dtype=float))
    elif ties is not None and MODE[0] != "same":
        first, second, expected = visits @ known.neighbors.matrix(), visits, ties.weighted.total()
    else:
        first, second, expected = visits, visits, nodes.total()
    batches = np.arange(len(nodes.draws))
    far = np.abs(batches - batches[:, None]) > (0 if independent else len(batches) // 8)
    sums = (first @ second.T).toarray() * far
    pairs = np.outer(nodes.draws, nodes.draws) * far
    rate = np.asarray(sums.sum() / pairs.sum())
    excess = (sums - rate * pairs) / pairs.sum()
    return Figure(rate, excess.sum(axis=0) + excess.sum(axis=1)) / expected, np.count_nonzero(
        sums
    ) / 2


def mixing(nodes: Array, count: int):
    seen = np.zeros(count, np.uint16)
    _mark_stretches(np.require(nodes, np.uint32, ["C", "W"]), seen)
    patterns, times = np.unique(seen[seen & (seen - 1) > 0], return_counts=True)
    present = (patterns[:, None] >> np.arange(_STRETCHES)) & 1
    overlap = (present.T * times) @ present
    lag = np.arange(_STRETCHES) - np.arange(_STRETCHES)[:, None]
    near, far = overlap[(lag == 2) | (lag == 3)], overlap[lag >= _STRETCHES // 2]
    return near.sum(), near.mean(), far.mean()


def lingers(nodes: Array, count: int) -> bool:
    total, near, far = mixing(nodes, count)
    return total >= _LEAST_OVERLAP and near > 4 * far


@kernel
def _mark_stretches(nodes: Array, seen: Array) -> None:
    for stretch in range(_STRETCHES):
        for node in nodes[
            stretch * len(nodes) // _STRETCHES : (stretch + 1) * len(nodes) // _STRETCHES
        ]:
            seen[node] |= 1 << stretch
