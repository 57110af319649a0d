"""What the coincidences between far-apart parts of a crawl say: its scale, and if it has mixed."""

import numpy as np

from netsonde.compiled import kernel, ones
from netsonde.crawl.designs import Design
from netsonde.estimators.figures import Figure
from netsonde.estimators.known import Known
from netsonde.estimators.samples import Pairs
from netsonde.estimators.weighted import Weighted
from netsonde.pages.supply import Array

_STRETCHES = 64
_MOST_LINGERING = 0.08


def constant(known: Known, design: Design, nodes: Weighted, ties: Pairs | None) -> Figure:
    """The factor on every total, from a sum over pairs of visits, which carries it twice.

    Two visits collide if they have a common neighbour (Hardiman and Katzir 2013). How many such
    pairs there are follows from the degrees, if hubs are visited often and every neighbour is
    readable. Otherwise they collide if they are neighbours, or failing that, the same node.
    """
    visits = nodes.matrix()
    degrees = known.lists.sizes.astype(float)
    whole = not known.refusals and known.has_both_lists
    if whole and design.chance != "one":
        first = second = visits @ known.lists.matrix()
        expected = nodes.total(degrees**2)
    elif whole:
        first, second, expected = visits @ known.lists.matrix(), visits, nodes.total(degrees)
    elif ties is not None:
        first, second, expected = visits @ known.neighbors.matrix(), visits, ties.weighted.total()
    else:
        first, second, expected = visits, visits, nodes.total()
    batches = np.arange(len(nodes.draws))
    far = np.abs(batches - batches[:, None]) > (0 if design.independent else len(batches) // 8)
    sums = (first @ second.T).toarray() * far
    pairs = np.outer(nodes.draws, nodes.draws) * far
    rate = np.asarray((sums.sum() or np.nan) / pairs.sum())
    excess = (sums - rate * pairs) / pairs.sum()
    return Figure(rate, excess.sum(axis=0) + excess.sum(axis=1)) / expected


def lingers(nodes: Array, count: int) -> bool:
    """Whether a walk often comes back to nodes after a while, and far less often after long.

    Once a walk has mixed, the time since a visit says nothing of the next.
    """
    at_lag = np.zeros(_STRETCHES)
    _count_returns(np.require(nodes, np.uint32, ["C", "W"]), np.zeros(count, np.uint64), at_lag)
    returns = at_lag / np.arange(_STRETCHES, 0, -1)
    near, far = (
        returns[2],
        at_lag[_STRETCHES // 4 :].sum() / np.arange(_STRETCHES * 3 // 4 + 1).sum(),
    )
    return bool(near > 2 * far and near > _MOST_LINGERING * returns[0])


@kernel
def _count_returns(nodes: Array, stretches: Array, at_lag: Array) -> None:
    """By lag: how often a node was entered in two stretches of the walk that far apart."""
    for stretch in range(_STRETCHES):
        bit = np.uint64(1) << np.uint64(stretch)
        first = max(stretch * len(nodes) // _STRETCHES, 1)
        for step in range(np.uint64(first), np.uint64((stretch + 1) * len(nodes) // _STRETCHES)):
            stretches[nodes[step]] |= bit * np.uint64(nodes[step] != nodes[step - np.uint64(1)])
    for lag in range(_STRETCHES):
        returns = 0
        for bits in stretches:
            returns += ones(bits & (bits >> np.uint64(lag)))
        at_lag[lag] = returns
