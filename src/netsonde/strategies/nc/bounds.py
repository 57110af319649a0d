"""Upper bounds on an edge's score that stay true however much the sample grows.

With e = ab / N, u = 1 / N and the symbols of `backbones/nc_score.py`,

    z = N sqrt(1 - u) * (n - e) / |G + ne| * (n + e) sqrt((1 + Q) / ((n + et)(1 - P))) / 2
    G = (a - n)(b - n) - n^2,    Q = (1 - eu) / ((1 - au)(1 - bu))

The first factor is the same for every edge, and `scale` gives it. The second is a ratio of linear
functions of e, and of b, so it is largest at an end of any range that holds no zero of G + ne.
In the third, t = (1 - u) Q - u. While z is positive, P <= nu, and the factor rises with Q, which is
at most 1 / ((1 - au)(1 - bu)). Its square is convex in e, so is largest at zero or at today's e: as
N grows, e and u only fall. A bound is never negative, so it holds for a negative z as well.
"""

import math

from netsonde.backbones.nc_score import finite_size
from netsonde.compiled import inline

_ROUNDING = 4e-15
_MARGIN = 1 + 1e-11


@inline
def scale(total: float, by_variance: bool) -> float:
    """What to multiply a bound by to compare it with a score."""
    common = total * math.sqrt(1 - finite_size(total))
    return common * common if by_variance else common


@inline
def bound(n: float, a: float, b: float, most_b: float, total: float, by_variance: bool) -> float:
    """At least z / scale, at this total or any larger one, from strength b up to `most_b`."""
    if max(a, most_b) >= 0.999 * total:
        return math.inf
    u = 1 / total
    e = a * most_b * u
    rest = (a - n) * (b - n)
    g, slack = rest - n * n, _ROUNDING * (rest + n * n + n * e)
    if g > slack:
        gap = g - slack
        ratio = n / gap
    elif most_b == b and g + n * e < -slack:
        gap = -(g + n * e) - slack
        ratio = max(n / (-g - slack), (n - e) / gap)
    else:
        return math.inf

    e = min(e, n)
    q = 1 / ((1 - a * u) * (1 - most_b * u))
    small = finite_size(total)
    prior = (1 - small) * q - small
    squared = max(n, (n + e) * (n + e) / (n + e * prior)) * (1 + q) / (4 * (1 - n * u))
    if by_variance:
        return _MARGIN * ratio * (n + e) / gap * squared
    return _MARGIN * ratio * math.sqrt(squared)
