"""Methods that are a few lines of NumPy."""

import numpy as np

from netsonde.backbones.edges import Array, Scored, ScoredGraph, from_surprise

_LEAST_P = 1e-290


def naive(network: ScoredGraph) -> Scored:
    return Scored(network.links.weights)


def marginal_likelihood(network: ScoredGraph) -> Scored:
    """Dianati 2016: each unit of weight picks its two ends in proportion to strength."""
    from scipy.special import betainc, betaln, xlog1py

    sources, targets, weights = network.links
    leaving, arriving = (end["strength"] / (network.total or 1) for end in network.ends)
    either_way = 1 if network.two_sided else 2
    chances = np.minimum(leaving[sources] * arriving[targets] * either_way, 1)
    misses = np.maximum(network.total / either_way - weights, 0)
    tails = betainc(weights, misses + 1, chances)
    logs = np.log(np.maximum(tails, _LEAST_P))
    # Past what a float can hold, the tail is a geometric series from its first term.
    far = np.flatnonzero(tails < _LEAST_P)
    hits, misses, chances = weights[far], misses[far], chances[far]
    first = hits * np.log(chances) + xlog1py(misses, -chances) - np.log(hits)
    ratio = misses * chances / ((hits + 1) * (1 - chances))
    logs[far] = np.minimum(first - betaln(hits, misses + 1) - np.log1p(-ratio), logs[far])
    return Scored(0 - logs / np.log(10), from_surprise)


def locally_adaptive(network: ScoredGraph) -> Scored:
    """LANS (Foti, Hughes and Rockmore 2011): p is the share of an end's edges that are heavier."""
    sources, targets, weights = network.edges
    ranks = np.unique(weights, return_inverse=True)[1]
    keys = [nodes.astype(np.int64) << 32 | ranks for nodes in (sources, targets)]
    if network.directed:
        heavier = [_heavier(side) for side in keys]
    else:
        heavier = np.split(_heavier(np.concatenate(keys)), 2)
    shares = [
        count / np.maximum(ends["degree"][nodes], 1)
        for count, ends, nodes in zip(heavier, network.ends, (sources, targets), strict=True)
    ]
    scores = 1 - np.minimum(*shares)[network.eligible]
    return Scored(scores, lambda scores: (1 - scores).round(15), tests_an_edge=2)


def _heavier(keys: Array) -> Array:
    """For each key of a node and a weight's rank: how many of that node's are higher."""
    order = np.argsort(keys)
    keys = keys[order]
    counts = np.empty(len(keys), np.int32)
    counts[order] = keys.searchsorted(keys | 0xFFFFFFFF, "right") - keys.searchsorted(keys, "right")
    return counts
