"""The noise-corrected score of an edge (Coscia, section 3.1).

For an edge of weight n whose ends have strengths a and b, in a network of total weight N, the
paper's equations reduce to

    lift = (nN - ab) / (nN + ab)
    sd   = 2 |D| sqrt(V) / (nN + ab)^2,  where  D = (N + n) ab - nN (a + b)
    V    = N P (1 - P),  P = (n + t ab / N) / (N (1 + t))
    t    = (alpha + beta) / N = (1 - 1/N) (N^2 - ab) / ((N - a)(N - b)) - 1/N

Each is computed here in a form that does not lose digits to cancellation.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from netsonde.compiled import fma, helper, inline
from netsonde.errors import InputError

# Products of four strengths must stay inside float64.
LEAST_WEIGHT, MOST_WEIGHT = 1e-60, 1e60
DENOMINATORS = ("deviation", "variance")

_CANCELLED = 1e-3


def check_weights(
    weights: NDArray[np.float64],
    name_edge: Callable[[int], str],
    who: str = "The noise-corrected score",
) -> None:
    """Refuse weights that are not counts."""
    if not len(weights) or LEAST_WEIGHT <= weights.min() <= weights.max() <= MOST_WEIGHT:
        return
    usable = (weights == 0) | ((weights >= LEAST_WEIGHT) & (weights <= MOST_WEIGHT))
    if usable.all():
        return
    first = int(usable.argmin())
    if weights[first] < 0:
        problem = f"negative weights ({np.count_nonzero(weights < 0):,} here)"
    elif not math.isfinite(weights[first]):
        problem = "missing or infinite weights"
    else:
        problem = f"weights outside {LEAST_WEIGHT} to {MOST_WEIGHT}"
    raise InputError(
        f"{who} reads weights as counts, so it cannot use {problem}: the edge "
        f"from {name_edge(first)} has weight {weights[first]:g}. Change those weights, or read "
        "the graph without weights."
    )


@inline
def finite_size(total: float) -> float:
    """The 1/N in the prior. Below N = 2 the prior would weigh less than nothing, so it stops."""
    return min(1 / total, 0.5)


@inline
def z_score(n: float, a: float, b: float, total: float, by_variance: bool) -> float:
    """The lift over its standard deviation or, as the paper prints it, its variance. Never NaN."""
    a, b = min(a, b), max(a, b)
    if b >= total:
        return 0.0  # one end has all the weight, so the edge is exactly as expected
    observed, expected = n * total, a * b
    excess = observed - expected
    if abs(excess) < _CANCELLED * observed:
        excess += fma(n, total, -observed) - fma(a, b, -expected)
    if excess == 0:
        return 0.0

    gain, loss = total * (a - n) * (b - n) + n * expected, n * observed
    slope = gain - loss
    if abs(slope) < _CANCELLED * loss:
        slope = _exact_slope(n, a, b, total)
    if slope == 0:
        return math.copysign(math.inf, excess)

    mixed, neither = a * (total - b) + b * (total - a), (total - a) * (total - b)
    small = finite_size(total)
    prior = mixed / neither * (1 - small) + (1 - 2 * small)
    hits = n + prior * expected / total
    misses = (total - n) + prior * (mixed + neither) / total
    both = observed + expected
    precision = both / (2 * abs(slope)) * (1 + prior) / math.sqrt(hits * misses / total)
    z = excess * precision
    return z * (both * precision) if by_variance else z


@helper
def _exact_slope(n: float, a: float, b: float, total: float) -> float:
    """D, with its products split exactly and summed with twice the usual digits."""
    high = low = 0.0
    for x, y, z in (total, a, b), (n, a, b), (-n, total, a), (-n, total, b):
        xy = x * y
        for part in xy, fma(x, y, -xy):
            product = part * z
            for term in product, fma(part, z, -product):
                rounded = high + term
                taken = rounded - high
                low += (high - (rounded - taken)) + (term - taken)
                high = rounded
    return high + low
