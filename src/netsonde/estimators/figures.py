"""Weighted totals that remember what each batch added, through any arithmetic.

A statistic is plain arithmetic on totals. Its `parts` then say how far each batch of the crawl
pulled it, to first order, and its interval needs nothing more.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import coo_array, csr_array

from netsonde.pages.supply import Array


@dataclass(frozen=True)
class Figure:
    value: Array
    """A number, or a row of them."""
    parts: Array
    """One more axis, last, for the batches. They add up to zero."""

    def __add__(self, other: "Figure | float") -> "Figure":
        other = _figure(other)
        return Figure(self.value + other.value, self.parts + other.parts)

    def __sub__(self, other: "Figure | float") -> "Figure":
        return self + _figure(other) * -1

    def __rsub__(self, other: float) -> "Figure":
        return self * -1 + other

    def __mul__(self, other: "Figure | float") -> "Figure":
        other = _figure(other)
        parts = self.parts * other.value[..., None] + other.parts * self.value[..., None]
        return Figure(self.value * other.value, parts)

    def __truediv__(self, other: "Figure | float") -> "Figure":
        other = _figure(other)
        value = self.value / other.value
        return Figure(value, (self.parts - other.parts * value[..., None]) / other.value[..., None])

    def __pow__(self, power: float) -> "Figure":
        slope = power * self.value ** (power - 1)
        return Figure(self.value**power, self.parts * slope[..., None])

    def __getitem__(self, rows: Array | int) -> "Figure":
        return Figure(self.value[rows], self.parts[rows])

    def sum(self) -> "Figure":
        return Figure(self.value.sum(), self.parts.sum(axis=0))

    def from_each_on(self) -> "Figure":
        """For each row, the sum of it and those after it."""
        return Figure(self.value[::-1].cumsum()[::-1], self.parts[::-1].cumsum(axis=0)[::-1])


def _figure(number: Figure | float) -> Figure:
    return number if isinstance(number, Figure) else Figure(np.array(float(number)), np.zeros(1))


@dataclass(frozen=True)
class Quantity:
    """A figure, with what its interval must know about it."""

    figure: Figure
    spread: Array | float
    """The variance of one independent draw, of which the effective sample size follows."""
    size: float
    """How many independent draws the weights are worth, at best."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    scale: str = "linear"
    """`share`, `log`, `linear`, or `whole` for a mean of whole numbers."""

    def rows(self, places: Array) -> "Quantity":
        return replace(self, figure=self.figure[places], spread=np.asarray(self.spread)[places])


@dataclass(frozen=True)
class Weighted:
    """Observations of some units, which may be nodes or pairs. Values go by unit."""

    matrix: csr_array[np.float64]
    """By batch and unit: the weights. A unit may have several entries."""
    draws: Array
    """By batch: how many draws it holds, those that found nothing included."""
    ends: int = 1
    """In how many batches each observation stands. A pair from far apart stands in two."""
    kept: Array | None = None
    """By unit: a factor on its weight."""

    @classmethod
    def in_order(cls, units: Array, count: int, weights: Array, bounds: Array) -> Self:
        arrays = weights, units.view(np.int32), bounds.astype(np.int32)
        return cls(csr_array(arrays, (len(bounds) - 1, count)), np.diff(bounds))

    @classmethod
    def in_a_row(cls, weights: Array, bounds: Array | None = None) -> Self:
        """Each observation is a unit of its own."""
        count = len(weights)
        bounds = np.array([0, count]) if bounds is None else bounds
        return cls.in_order(np.arange(count, dtype=np.int32), count, weights, bounds)

    @classmethod
    def across(cls, weights: Array, firsts: Array, seconds: Array, batches: int) -> Self:
        """Pairs whose ends lie in those two batches."""
        both = np.stack([firsts, seconds], axis=1).astype(np.int32, copy=False).ravel()
        columns = np.arange(0, len(both) + 1, 2, dtype=np.int32)
        by_pair = csr_array((weights.repeat(2), both, columns), (len(weights), batches))
        return cls(by_pair.T, np.bincount(both, minlength=batches), ends=2)  # type: ignore[arg-type]

    def times(self, factors: Array | None) -> "Weighted":
        if factors is None:
            return self
        kept = factors if self.kept is None else self.kept * factors
        return Weighted(self.matrix, self.draws, self.ends, kept)

    def total(self, values: Array | None = None) -> Figure:
        """The sum of the values over the population, times a constant."""
        if values is None:
            return self._count
        values = values if self.kept is None else values * self.kept
        return self._from_sums(self.matrix @ values.astype(float, copy=False))

    def totals_by(self, labels: Array, count: int) -> Figure:
        """`total` of each label's units. Labels count from 0."""
        entries: coo_array[np.float64] = self.matrix.tocoo(copy=False)
        weights = entries.data if self.kept is None else entries.data * self.kept[entries.col]
        batches = len(self.draws)
        cells = (labels.astype(np.int64) * batches)[entries.col] + entries.row
        sums = np.bincount(cells, weights, count * batches)
        return self._from_sums(sums.reshape(count, batches))

    def mean(self, values: Array, share: bool = False) -> Quantity:
        """With `share`, the values are known to lie between 0 and 1."""
        weight, numbers = self.total(), values.astype(float, copy=False)
        mean = self.total(numbers) / weight
        spread = self.total(np.square(numbers - mean.value)).value / weight.value
        if share or values.dtype == bool:
            return Quantity(mean, spread, self.size, (0, 1), "share")
        least = 0 if numbers.min(initial=0) >= 0 else -math.inf
        scale = "whole" if values.dtype.kind in "iu" else "linear"
        return Quantity(mean, spread, self.size, (least, math.inf), scale)

    def shares(self, labels: Array, count: int, cumulative: bool = False) -> Quantity:
        totals = self.totals_by(labels, count)
        shares = (totals.from_each_on() if cumulative else totals) / totals.sum()
        return Quantity(shares, shares.value * (1 - shares.value), self.size, (0, 1), "share")

    @cached_property
    def observed(self) -> Array:
        """By unit: whether it has any weight."""
        weights = self.matrix.T @ np.ones(len(self.draws))
        return np.asarray((weights if self.kept is None else weights * self.kept) > 0)

    @cached_property
    def size(self) -> float:
        """Kish's effective sample size, which takes no account of autocorrelation."""
        weights = self.matrix.data
        if self.kept is not None:
            weights = weights * self.kept[self.matrix.tocoo(copy=False).col]
        squares = np.einsum("i,i", weights, weights)
        return float(weights.sum() ** 2 / squares / self.ends) if squares else 0.0

    @cached_property
    def _count(self) -> Figure:
        return self.total(np.ones(self.matrix.shape[1]))

    def _from_sums(self, sums: Array) -> Figure:
        draws = max(self.draws.sum(), 1)
        value = sums.sum(axis=-1) / draws
        return Figure(value, (sums - value[..., None] * self.draws) * (self.ends / draws))
