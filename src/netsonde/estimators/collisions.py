"""A network's size, from the collisions between far-apart parts of a crawl."""

import numpy as np
from scipy.sparse import csr_array, vstack

from netsonde.designs.base import Design
from netsonde.estimators.linearized import Linearized
from netsonde.estimators.lists import Lists
from netsonde.estimators.observed_graph import ObservedGraph
from netsonde.estimators.samples import Pairs
from netsonde.estimators.weighted import Weighted
from netsonde.pages.buffer import Array

_MOST_HUBS, _FEW_ENTRIES = 256, 10_000


def constant(
    known: ObservedGraph, design: Design, nodes: Weighted, edges: Pairs | None
) -> Linearized:
    """The factor on every total, from a sum over pairs of visits, which carries it twice.

    Two visits collide if they have a common neighbour (Hardiman and Katzir 2013). How many such
    pairs there are follows from the degrees, if hubs are visited often and every neighbour is
    readable. Otherwise they collide if they are neighbours, or failing that, the same node.
    """
    visits = nodes.matrix()
    degrees = known.lists.sizes.astype(float)
    whole = not known.refusals and known.has_both_lists
    itself = np.eye(len(nodes.draws)), visits
    if whole and not design.is_uniform:
        first = second = _reached(visits, known.lists)
        expected = nodes.total(degrees**2)
    elif whole:
        first, second, expected = _reached(visits, known.lists), itself, nodes.total(degrees)
    elif edges is not None:
        first, second, expected = _reached(visits, known.neighbors), itself, edges.weighted.total()
    else:
        first, second, expected = itself, itself, nodes.total()
    batches = np.arange(len(nodes.draws))
    far = np.abs(batches - batches[:, None]) > (0 if design.independent else len(batches) // 8)
    sums = first[0] @ (first[1] @ second[1].T).toarray() @ second[0].T * far
    pairs = np.outer(nodes.draws, nodes.draws) * far
    rate = np.asarray((sums.sum() or np.nan) / pairs.sum())
    excess = (sums - rate * pairs) / pairs.sum()
    return Linearized(rate, excess.sum(axis=0) + excess.sum(axis=1)) / expected


def _reached(visits: csr_array[np.float64], lists: Lists) -> tuple[Array, csr_array[np.float64]]:
    """The weight that each batch puts on each neighbour, as the product of two factors.

    A hub's list is a row of the second, since copying it into every batch would fill the memory.
    """
    copied = np.bincount(visits.indices, minlength=len(lists.sizes)).clip(1) - 1
    copied = copied * lists.sizes
    hubs = np.flatnonzero(copied > max(copied.sum() / _MOST_HUBS, _FEW_ENTRIES))
    matrix, others = lists.matrix(), visits.copy()
    others.data[np.isin(others.indices, hubs)] = 0
    others.eliminate_zeros()
    rows = vstack([others @ matrix, matrix[hubs]], format="csr")
    return np.hstack([np.eye(visits.shape[0]), visits[:, hubs].toarray()]), rows
