"""The disparity filter (Serrano, Boguna and Vespignani 2009).

An end of strength s and degree k gives an edge of weight w the p-value (1 - w / s) ^ (k - 1).
"""

import math
from typing import Any

from netsonde.backbones.edges import Array, Edges, Ends, Scored, ScoredGraph, from_surprise
from netsonde.compiled import inline, kernel


def disparity(network: ScoredGraph) -> Scored:
    scores = network.new_scores()
    _score(network.links, network.ends, scores)
    return Scored(scores, from_surprise, tests_an_edge=2)


@kernel
def _score(links: Edges, ends: Ends, scores: Array) -> None:
    for link in range(len(scores)):
        source, target = ends.leaving[links.sources[link]], ends.arriving[links.targets[link]]
        weight = links.weights[link]
        scores[link] = max(_at_end(weight, source), _at_end(weight, target)) / math.log(10)


@inline
def _at_end(weight: float, end: Any) -> float:
    """An edge's score at one of its ends.

    The other edges' weight is exact, also where this one has nearly all the strength.
    """
    others = (end.strength - weight) + end.rest
    return surprise(weight, others, end.degree - 1) if end.degree > 1 else 0.0


@inline
def surprise(weight: float, others: float, rivals: float) -> float:
    """Minus the logarithm of p, given the weight and the number of the end's other edges."""
    return rivals * math.log1p(weight / others)
