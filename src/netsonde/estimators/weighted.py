"""Weighted observations, and their totals batch by batch."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from netsonde.compiled import inline, kernel
from netsonde.estimators.linearized import Linearized, Quantity
from netsonde.pages.buffer import Array

_ONES = np.empty(0)


class Observations(NamedTuple):
    """Arrays with one entry for each observation. All but `batches` may stay empty."""

    batches: Array
    units: Array = np.empty(0, np.uint32)
    """Empty if each is a unit of its own."""
    weights: Array = _ONES
    other_batches: Array = np.empty(0, np.uint8)
    """For pairs whose ends are from far apart, and which so stand in two batches."""


@dataclass(frozen=True)
class Weighted:
    """Observations of some units, which may be nodes or pairs. Values go by unit."""

    observations: Observations
    count: int
    """How many units there are."""
    draws: Array
    """By batch: how many draws it holds, those that found nothing included."""
    factors: Array = field(default_factory=lambda: _ONES)
    """By unit: a factor on the weight of its observations."""
    pool: tuple[Observations, Array] | None = None
    """Units that each get one more weight in every batch from some batch on; and that weight."""
    calibration: tuple[Array, Array] | None = None
    """Each observation's stratum; and by stratum and batch, the influence on its weights."""

    def times(self, factors: Array | None) -> "Weighted":
        if factors is None:
            return self
        product = self.factors * factors if len(self.factors) else factors.astype(float)
        return replace(self, factors=product)

    def total(self, values: Array | None = None) -> Linearized:
        """The sum of the values over the population, times a constant."""
        return self._plain[0] if values is None else self._moments(values)[0][1]

    def totals_by(self, labels: Array, count: int) -> tuple[Array, Linearized]:
        """The labels below `count` that have any weight, in order, and `total` for each."""
        rows = np.zeros(count, np.int32)
        sums = np.zeros(
            (min(count, self.count, len(self.observations.batches)) + 1, len(self.draws))
        )
        labels = _as(labels, np.int32)
        squares = _add_by_label(*self._arrays(self.observations), labels, rows, sums)
        if self.pool:
            # Each unit of the pool has been observed, so its label has a row by now.
            pooled = np.zeros((rows.max(initial=0) + 1, len(self.draws)))
            _add_by_label(*self._arrays(self.pool[0]), labels, rows, pooled)
            sums[: len(pooled)] += pooled.cumsum(axis=1) * self.pool[1]
        if self.calibration:
            by_stratum = np.zeros((rows.max(initial=0) + 1, len(self.calibration[1])))
            _add_by_label(*self._arrays(self._by_stratum), labels, rows, by_stratum)
            sums[: len(by_stratum)] += by_stratum @ self.calibration[1]
        present = np.flatnonzero(rows)
        totals = self._from_sums(sums[rows[present]])
        vars(self).setdefault("_plain", (totals.sum(), squares))
        return present, totals

    def mean(self, values: Array, share: bool = False) -> Quantity:
        """The weighted mean, as a ratio of totals.

        With `share`, the values are known to lie between 0 and 1.
        """
        # Measured from one of themselves, large values such as dates do not cancel.
        origin = float(values.max(initial=0)) if values.min(initial=1e6) >= 1e6 else 0
        moments, squares = self._moments(values, origin)
        vars(self).setdefault("_plain", (moments[0], squares))
        mean = moments[1] / moments[0]
        spread = moments.value[2] / moments.value[0] - mean.value**2
        return self.as_mean(mean + origin, spread, values, share)

    def as_mean(
        self, mean: Linearized, spread: Array, values: Array, share: bool = False
    ) -> Quantity:
        if share or values.dtype == bool:
            return Quantity(mean, spread, self.size, (0, 1), "share")
        least = 0 if values.min(initial=0) >= 0 else -math.inf
        scale = "whole" if values.dtype.kind in "iu" else "linear"
        return Quantity(mean, spread, self.size, (least, math.inf), scale)

    @cached_property
    def observed(self) -> Array:
        """By unit: whether it has any weight."""
        units, weights = self._units, self._weights
        observed = np.zeros(self.count, bool)
        observed[units[weights > 0]] = True
        return observed

    @property
    def size(self) -> float:
        """Kish's effective sample size, which takes no account of autocorrelation."""
        total, squares = self._plain
        return (
            float((total.value * self.draws.sum() / self._ends) ** 2 / squares) if squares else 0.0
        )

    @property
    def mostly_known(self) -> bool:
        """Whether most of the weight is pooled, so that only the first batches had news."""
        return (
            bool(self.pool)
            and self.observations.weights.sum() < self.total().value * self.draws.sum() / 2
        )

    @property
    def by_unit(self) -> Array:
        """The total weight of each."""
        totals = np.bincount(self._units, self._weights, self.count)
        if self.pool:
            (batches, units, *_), shares = self.pool
            factors = self.factors[units] if len(self.factors) else 1
            totals[units] += shares[::-1].cumsum()[::-1][batches] * factors
        return totals

    def matrix(self) -> csr_array[np.float64]:
        """The weights by batch and unit."""
        places = self.observations.batches, self._units
        return csr_array((self._weights, places), (len(self.draws), self.count))

    @cached_property
    def _plain(self) -> tuple[Linearized, float]:
        """The total weight, and the sum of the squares. Any other pass finds them too."""
        moments, squares = self._moments(np.zeros(self.count))
        return moments[0], squares

    def _moments(self, values: Array, origin: float = 0) -> tuple[Linearized, float]:
        (sums, pooled), values = np.zeros((2, len(self.draws), 3)), _as(values, np.float64)
        squares = _add_moments(*self._arrays(self.observations), values, float(origin), sums)
        if self.pool:
            _add_moments(*self._arrays(self.pool[0]), values, float(origin), pooled)
            sums += pooled.cumsum(axis=0) * self.pool[1][:, None]
        if self.calibration:
            by_stratum = np.zeros((len(self.calibration[1]), 3))
            _add_moments(*self._arrays(self._by_stratum), values, float(origin), by_stratum)
            sums += self.calibration[1].T @ by_stratum
        return self._from_sums(sums.T), squares

    @property
    def _by_stratum(self) -> Observations:
        assert self.calibration is not None
        return self.observations._replace(batches=self.calibration[0])

    def _from_sums(self, sums: Array) -> Linearized:
        draws = max(self.draws.sum(), 1)
        value = sums.sum(axis=-1) / draws
        return Linearized(value, (sums - value[..., None] * self.draws) * (self._ends / draws))

    def _arrays(self, seen: Observations) -> tuple[Observations, Array]:
        kinds = np.uint8, np.uint32, np.float64, np.uint8
        return Observations(*map(_as, seen, kinds)), _as(self.factors, np.float64)

    @property
    def _ends(self) -> int:
        return 1 + bool(len(self.observations.other_batches))

    @property
    def _units(self) -> Array:
        units = self.observations.units
        return units if len(units) else np.arange(len(self.observations.batches))

    @property
    def _weights(self) -> Array:
        weights = self.observations.weights
        weights = weights if len(weights) else np.ones(len(self.observations.batches))
        return np.asarray(weights * self.factors[self._units]) if len(self.factors) else weights


def in_one_batch(weights: Array) -> Weighted:
    """A census: totals are plain sums."""
    count = len(weights)
    return Weighted(Observations(np.zeros(count, np.uint8), weights=weights), count, np.ones(1))


def _as(array: Array, kind: type) -> Array:
    """The array in one type and layout, since Numba compiles anew for each."""
    return np.require(array, kind, ["C", "W"])


@inline
def _unit_and_weight(
    seen: Observations, factors: Array, place: np.uint64
) -> tuple[np.uint64, float]:
    unit = np.uint64(seen.units[place]) if len(seen.units) else place
    weight = seen.weights[place] if len(seen.weights) else 1.0
    return unit, weight * factors[unit] if len(factors) else weight


@kernel
def _add_moments(
    seen: Observations, factors: Array, values: Array, origin: float, sums: Array
) -> float:
    squares = 0.0
    for place in range(np.uint64(len(seen.batches))):
        unit, weight = _unit_and_weight(seen, factors, np.uint64(place))
        value = values[unit] - origin
        squares += weight * weight
        for batches in seen.batches, seen.other_batches:
            if len(batches):
                row = sums[batches[place]]
                row[0] += weight
                row[1] += weight * value
                row[2] += weight * value * value
    return squares


@kernel
def _add_by_label(
    seen: Observations, factors: Array, labels: Array, rows: Array, sums: Array
) -> float:
    """Sum the weights by label and batch.

    A label gets its row of `sums` when it is first met. Row 0 is nobody's.
    """
    squares, used = 0.0, 0
    for place in range(np.uint64(len(seen.batches))):
        unit, weight = _unit_and_weight(seen, factors, np.uint64(place))
        label = np.uint32(labels[unit])
        if label >= len(rows) or (not rows[label] and not weight):
            continue
        if not rows[label]:
            used += 1
            rows[label] = used
        squares += weight * weight
        row = sums[np.uint32(rows[label])]
        row[seen.batches[place]] += weight
        if len(seen.other_batches):
            row[seen.other_batches[place]] += weight
    return squares
