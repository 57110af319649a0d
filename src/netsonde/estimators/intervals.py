"""95% intervals from the influence values of a crawl's batches, and their reliability."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from netsonde.estimators.linearized import Quantity
from netsonde.pages.buffer import Array

_TAIL = 0.025
_NORMAL = float(special.ndtri(1 - _TAIL))
# A walk's variance is read from its slowest swings: between these many cosines.
_FEWEST_COSINES, _MOST_COSINES = 4, 32
_MOST_SKEW = 0.25  # the expansion that allows for skew holds only while that is small
_LEAST_SIZE = 10
_LEAST_EVENTS = 3
_LEAST_STRETCHES = 12

_MORE = "Crawl for longer."
_NOTHING = f"Nothing that was seen bears on it. {_MORE}"
_RARE = f"It rests on too few sightings. {_MORE}"
_SMALL = f"The crawl is worth fewer than {_LEAST_SIZE} independent draws. {_MORE}"
_DRIFTS = f"The walk has not mixed: this figure was still drifting. {_MORE}"


class Bounds(NamedTuple):
    """Arrays of one entry for each row of a figure."""

    value: Array
    low: Array
    high: Array
    effective_size: Array
    reason: Array
    """Why the row is not reliable, or None."""


def without_error(quantity: Quantity) -> Bounds:
    value = np.atleast_1d(quantity.figure.value)
    reason = np.where(np.isnan(value), "It is not defined for these nodes.", None)  # type: ignore[call-overload]
    return Bounds(value, value, value, np.full(len(value), np.nan), reason)


def bounds(quantity: Quantity, independent: bool, mostly_known: bool = False) -> Bounds:
    value, parts = np.atleast_1d(quantity.figure.value), np.atleast_2d(quantity.figure.parts)
    # What is left of parts that cancel exactly is rounding.
    parts = parts * (np.abs(parts).max(axis=1) > 1e-12 * np.abs(value))[:, None]
    squares = np.square(parts)
    plain = squares.sum(axis=1)
    batches = parts.shape[1]
    if independent or batches <= _FEWEST_COSINES:
        variance, freedom = plain * batches / (batches - 1 or np.nan), np.array(batches - 1)
    else:
        variance, freedom = _long_run_variance(parts, plain)
    critical = special.stdtrit(freedom, 1 - _TAIL)
    size = np.where(plain > 0, quantity.spread / variance, quantity.size)

    if quantity.scale == "share":
        value = value.clip(0, 1)
        worth = value * (1 - value) / variance
        # A value never seen may cluster as much as the commonest one does.
        commonest = np.argmax(np.nan_to_num(value * (1 - value)))
        worth = np.where(plain > 0, worth, np.fmin(quantity.size, worth[commonest] or np.nan))
        size = np.where(plain > 0, size, worth)
        low, high = _korn_graubard(value, worth * (_NORMAL / critical) ** 2)
        events = worth * np.minimum(value, 1 - value)
    else:
        skew = (squares * parts).sum(axis=1) / plain**1.5 * np.sqrt(np.fmax(variance / plain, 1))
        low, high = _skewed(quantity, value, np.sqrt(variance), critical, np.nan_to_num(skew))
        events = np.full(len(value), np.inf)

    # As many equal batches would have the same fourth moment as these have.
    carriers = plain**2 / np.square(squares).sum(axis=1)
    if mostly_known:
        carriers[plain > 0] = batches
    doubts = {
        _NOTHING: np.isnan(value),
        _RARE: ~(np.minimum(events, carriers) >= _LEAST_EVENTS),
        _SMALL: ~(np.minimum(size, quantity.size) >= _LEAST_SIZE),
        _DRIFTS: batches * plain < _LEAST_STRETCHES * variance * (not independent),
    }
    reason = np.full(len(value), None)
    for text, applies in reversed(doubts.items()):
        reason[applies] = text
    least, most = quantity.limits
    return Bounds(
        value, low.clip(least, most), (high + quantity.headroom).clip(least, most), size, reason
    )


def _long_run_variance(parts: Array, plain: Array) -> tuple[Array, Array]:
    """The mean square of the slowest cosine components, and how many were used.

    They are nearly independent, so Student's t applies. The more the batches depend on each other,
    the fewer components are slow enough to count.
    """
    batches = parts.shape[1]
    components = _cosines(batches)
    means = np.square(parts @ components).cumsum(axis=1) / np.arange(1, components.shape[1] + 1)
    stretches = np.nan_to_num(batches * plain / means[:, -1])
    freedom = np.clip(stretches // _MOST_COSINES, _FEWEST_COSINES, components.shape[1]).astype(int)
    variance = means[np.arange(len(parts)), freedom - 1]
    # So few can all be small by chance. No interval is narrower than all the components give.
    ratio = special.stdtrit(components.shape[1], 1 - _TAIL) / special.stdtrit(freedom, 1 - _TAIL)
    return np.maximum(variance, means[:, -1] * ratio**2), freedom


@cache
def _cosines(batches: int) -> Array:
    numbers = np.arange(1, min(_MOST_COSINES, batches - 1) + 1)
    return np.asarray(
        2**0.5 * np.cos(np.outer(np.arange(batches) + 0.5, numbers) * np.pi / batches)
    )


def _korn_graubard(share: Array, size: Array) -> tuple[Array, Array]:
    """Clopper and Pearson's interval at the effective sample size."""
    hits, misses = share * size, (1 - share) * size
    low = np.where(hits == 0, 0, special.betaincinv(hits, misses + 1, _TAIL))
    return low, np.where(misses == 0, 1, special.betaincinv(hits + 1, misses, 1 - _TAIL))


def _skewed(
    quantity: Quantity, value: Array, error: Array, critical: Array, skew: Array
) -> tuple[Array, Array]:
    """The Cornish-Fisher term for a studentised mean, as a factor, so that no side vanishes."""
    stretch = np.exp(skew.clip(-_MOST_SKEW, _MOST_SKEW) * (2 * critical**2 + 1) / (6 * critical))
    below, above = (critical * error * np.fmax(s, s**0.25) for s in (1 / stretch, stretch))
    if quantity.scale == "log":
        return value * np.exp(-below / value), value * np.exp(above / value)
    if quantity.scale == "whole":
        # Where all were alike, a share this large could still differ by one.
        unseen = (error == 0) * (1 - _TAIL ** (1 / (quantity.size or np.nan)))
        below, above = below + unseen, above + unseen
    return value - below, value + above
