"""Repeated edges, made into one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from netsonde.errors import InputError
from netsonde.graph.numbering import Rows

_LOW_HALF = 2**32 - 1
_FILTER_SIZE = 2**20 - 3


@dataclass(frozen=True)
class Merged:
    keep: NDArray[np.bool_]
    """Marks the first row of each edge."""
    weights: NDArray[np.float64] | None
    """The weights of the rows kept."""
    mirrored: bool
    """Whether each edge was listed once in each direction with one weight, and so not added up."""


def merge_repeats(
    sources: Rows,
    targets: Rows,
    weights: NDArray[np.float64] | None,
    *,
    directed: bool,
    always_add: bool,
) -> Merged | None:
    """Which rows to keep, and their weights. None if no edge is repeated."""
    if not directed:
        keys = _pack(np.minimum(sources, targets), np.maximum(sources, targets))
    else:
        keys = _pack(sources, targets)
    rows = _maybe_repeated(keys)
    if not len(rows):
        return None
    rows = rows[_stable_order(keys[rows])]
    keys = keys[rows]
    first = np.concatenate([[True], keys[1:] != keys[:-1]])
    keep = np.ones(len(sources), dtype=np.bool_)
    keep[rows[~first]] = False
    if weights is None:
        return Merged(keep, None, mirrored=False)
    starts = np.flatnonzero(first)
    earlier, later = rows[np.flatnonzero(~first) - 1], rows[~first]
    mirrored = bool(
        not (directed or always_add)
        and 2 * len(later) == np.count_nonzero(sources != targets)
        and np.diff(starts, append=len(rows)).max() == 2
        and (sources[earlier] != sources[later]).all()
        and (weights[earlier] == weights[later]).all()
    )
    if not mirrored:
        weights = weights.copy()
        with np.errstate(over="ignore"):
            weights[rows[starts]] = np.add.reduceat(weights[rows], starts)
        if np.isinf(weights[rows[starts]]).any():
            raise InputError("The weights of a repeated edge add up to more than a float can hold.")
    return Merged(keep, weights[keep], mirrored)


def _pack(high: NDArray[np.integer], low: NDArray[np.integer]) -> NDArray[np.int64]:
    keys = high.astype(np.int64)
    keys <<= 32
    keys |= low
    return keys


def _maybe_repeated(keys: NDArray[np.int64]) -> NDArray[np.intp]:
    """Every row whose key is repeated, and a few others, so that only these need ordering."""
    ordered = np.sort(keys)
    repeats = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeats):
        return np.empty(0, dtype=np.intp)
    suspect = np.zeros(_FILTER_SIZE, dtype=np.bool_)
    suspect[repeats % _FILTER_SIZE] = True
    return np.flatnonzero(suspect.take(np.remainder(keys, _FILTER_SIZE, out=ordered)))


def _stable_order(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """A stable argsort as two plain sorts, which NumPy does several times faster."""
    places = np.arange(len(keys))
    by_low = np.sort(_pack(keys & _LOW_HALF, places)) & _LOW_HALF
    return by_low.take(np.sort(_pack(keys[by_low] >> 32, places)) & _LOW_HALF)
