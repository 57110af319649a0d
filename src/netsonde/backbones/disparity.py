"""The disparity filter (Serrano, Boguna and Vespignani 2009).

An end of strength s and degree k gives an edge of weight w the p-value (1 - w / s) ^ (k - 1).
"""

import math
from typing import Any

from netsonde.backbones.edges import Array, Edges, Ends, Network, Scored, from_surprise
from netsonde.compiled import inline, kernel


def disparity(network: Network) -> Scored:
    scores = network.new_scores()
    _score(network.links, network.ends, scores)
    return Scored(scores, from_surprise, tests_an_edge=2)


@kernel
def _score(links: Edges, ends: Ends, scores: Array) -> None:
    for link in range(len(scores)):
        source, target = ends.leaving[links.sources[link]], ends.arriving[links.targets[link]]
        weight = links.weights[link]
        scores[link] = max(_surprise(weight, source), _surprise(weight, target)) / math.log(10)


@inline
def _surprise(weight: float, end: Any) -> float:
    """The other edges' weight is exact, also where this one has nearly all the strength."""
    others = (end.strength - weight) + end.rest
    return (end.degree - 1) * math.log1p(weight / others) if end.degree > 1 else 0.0
