"""The Polya urn filter (Marcaccioli and Livan 2019).

An end of strength s and degree k shares its weight out by an urn with reinforcement a. One edge's
weight is then beta-binomial, with s trials and the shapes 1 / a and (k - 1) / a.
"""

import math

import numpy as np

from netsonde import checks
from netsonde.backbones.edges import Array, Scored, ScoredGraph, from_surprise
from netsonde.compiled import helper, inline, kernel
from netsonde.errors import InputError

_MOST_TERMS = 10_000
_NEGLIGIBLE = 1e-17


def polya(network: ScoredGraph, a: float = 1) -> Scored:
    if not 1e-6 <= checks.amount("a", a) <= 1e6:
        raise InputError(f"a must lie between 1e-6 and 1e6, not {a}.")
    links, weights = network.links, network.edges.weights
    if a != 1 and (weights != weights.round()).any():
        raise InputError("The urn takes whole-number weights, unless a is 1.")
    scores, logs = network.new_scores(), network.new_scores()
    scores.fill(0)
    for nodes, ends in zip(links[:2], network.ends, strict=True):
        _log_tails(links.weights, nodes, ends, float(a), logs)
        if len(far := np.flatnonzero(np.isnan(logs))):
            logs[far] = _by_beta(links.weights[far], ends[nodes[far]], a)
        np.maximum(scores, logs / -math.log(10), out=scores)
    return Scored(scores, from_surprise, tests_an_edge=2)


def _by_beta(weights: Array, ends: Array, a: float) -> Array:
    """Where the sum has too many terms: the beta distribution of the same mean and variance."""
    from scipy.special import betaincc

    strengths, degrees = ends["strength"], ends["degree"]
    shapes = strengths * (degrees / a + 1) / (strengths + degrees / a) - 1
    with np.errstate(divide="ignore"):
        tails = betaincc(shapes / degrees, shapes - shapes / degrees, (weights - 0.5) / strengths)
        return np.asarray(np.log(tails))


@kernel
def _log_tails(weights: Array, nodes: Array, ends: Array, a: float, logs: Array) -> None:
    for link, weight in enumerate(weights):
        end = ends[nodes[link]]
        others, rivals = (end.strength - weight) + end.rest, end.degree - 1
        if not rivals:
            logs[link] = 0
        elif a == 1:
            logs[link] = log_flat_tail(weight, others, rivals)
        elif min(weight, others) > _MOST_TERMS:
            logs[link] = math.nan
        else:
            logs[link] = _log_tail(weight, others, 1 / a, rivals / a)


@inline
def log_flat_tail(weight: float, others: float, rivals: float) -> float:
    """The closed form for a = 1, where every way to share out the weight is as likely."""
    return _log_rising(others + 1, rivals) - _log_rising(weight + others + 1, rivals)


@helper
def _log_tail(weight: float, others: float, own: float, rival: float) -> float:
    """The sum of the chances from the weight up, or one minus those below if that is shorter."""
    trials = weight + others
    if weight < others:
        below = math.exp(_log_sum(others + 1, weight - 1, rival, own))
        if below < 1 - 1e-4:
            return math.log1p(-below)
    return min(_log_sum(weight, trials - weight, own, rival), 0.0)


@helper
def _log_sum(hits: float, misses: float, own: float, rival: float) -> float:
    """The chance of that many hits or more."""
    few, many = min(hits, misses), max(hits, misses)
    near, far = (own, rival) if hits < misses else (rival, own)
    first = _log_rising(near, few) - math.lgamma(few + 1) + _log_rising(many + 1, few)
    first += _log_rising(far, near) - _log_rising(many + far, few + near)
    term = total = 1.0
    while misses > 0:
        ratio = misses * (hits + own) / ((hits + 1) * (misses - 1 + rival))
        term *= ratio
        total += term
        hits, misses = hits + 1, misses - 1
        if total > 1e200:
            first, term, total = first + math.log(total), term / total, 1.0
        if ratio < 1 <= rival and term < _NEGLIGIBLE * total:
            break
    return first + math.log(total)


@inline
def _log_rising(start: float, count: float) -> float:
    """log gamma(start + count) - log gamma(start), by Stirling where the two would cancel."""
    if start < 100:
        return math.lgamma(start + count) - math.lgamma(start)
    end = start + count
    series = (1 / end - 1 / start) / 12 - (1 / end**3 - 1 / start**3) / 360
    return (start - 0.5) * math.log1p(count / start) + count * (math.log(end) - 1) + series
