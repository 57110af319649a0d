"""The noise-corrected backbone (Coscia and Neffke 2017), by the sampler's own score."""

import numpy as np

from netsonde import checks
from netsonde.backbones.edges import Array, Edges, Ends, Scored, ScoredGraph
from netsonde.backbones.nc_score import DENOMINATORS, z_score
from netsonde.compiled import kernel


def noise_corrected(network: ScoredGraph, denominator: str = "deviation") -> Scored:
    by_variance = checks.one_of("denominator", denominator, DENOMINATORS) == "variance"
    scores = network.new_scores()
    _score(network.links, network.ends, network.total, by_variance, scores)
    return Scored(scores, None if by_variance else _upper_tail)


def _upper_tail(scores: Array) -> Array:
    from scipy.special import ndtr

    p_values = np.negative(scores)
    return np.asarray(ndtr(p_values, out=p_values))


@kernel
def _score(links: Edges, ends: Ends, total: float, by_variance: bool, scores: Array) -> None:
    for link in range(len(scores)):
        source, target = ends.leaving[links.sources[link]], ends.arriving[links.targets[link]]
        weight = links.weights[link]
        scores[link] = z_score(weight, source.strength, target.strength, total, by_variance)
