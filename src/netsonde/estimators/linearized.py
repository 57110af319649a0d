"""Linearized totals (the delta method), with each batch's influence value.

A statistic is plain arithmetic on totals. Its `parts` are then the influence of each batch
of the crawl on it, to first order, and its interval needs nothing more.
"""

import math
from dataclasses import dataclass

import numpy as np

from netsonde.pages.buffer import Array


@dataclass(frozen=True)
class Linearized:
    value: Array
    """A number, or a row of them."""
    parts: Array
    """One more axis, last, for the batches. They add up to zero."""

    def __add__(self, other: "Linearized | float") -> "Linearized":
        other = _linearized(other)
        return Linearized(self.value + other.value, self.parts + other.parts)

    def __sub__(self, other: "Linearized | float") -> "Linearized":
        return self + _linearized(other) * -1

    def __rsub__(self, other: float) -> "Linearized":
        return self * -1 + other

    def __mul__(self, other: "Linearized | float") -> "Linearized":
        other = _linearized(other)
        parts = self.parts * other.value[..., None] + other.parts * self.value[..., None]
        return Linearized(self.value * other.value, parts)

    def __truediv__(self, other: "Linearized | float") -> "Linearized":
        other = _linearized(other)
        value = self.value / other.value
        return Linearized(
            value, (self.parts - other.parts * value[..., None]) / other.value[..., None]
        )

    def __pow__(self, power: float) -> "Linearized":
        slope = power * self.value ** (power - 1)
        return Linearized(self.value**power, self.parts * slope[..., None])

    def __getitem__(self, rows: Array | int) -> "Linearized":
        return Linearized(self.value[rows], self.parts[rows])

    def sum(self) -> "Linearized":
        return Linearized(self.value.sum(), self.parts.sum(axis=0))

    def placed(self, rows: Array, count: int) -> "Linearized":
        """At those rows of so many, the others being zero."""
        whole = Linearized(np.zeros(count), np.zeros((count, self.parts.shape[-1])))
        whole.value[rows], whole.parts[rows] = self.value, self.parts
        return whole

    def from_each_on(self) -> "Linearized":
        """For each row, the sum of it and those after it."""
        return Linearized(self.value[::-1].cumsum()[::-1], self.parts[::-1].cumsum(axis=0)[::-1])


def _linearized(number: Linearized | float) -> Linearized:
    return (
        number
        if isinstance(number, Linearized)
        else Linearized(np.array(float(number)), np.zeros(1))
    )


@dataclass(frozen=True)
class Quantity:
    """A figure, with what its interval must know about it."""

    figure: Linearized
    spread: Array | float
    """The variance of one independent draw, of which the effective sample size follows."""
    size: float
    """How many independent draws the weights are worth, at best."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    scale: str = "linear"
    """`share`, `log`, `linear`, or `whole` for a mean of whole numbers."""
    headroom: float = 0
    """What its second-order error adds to the interval's upper end."""
