"""A trace as weighted observations, in batches."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from netsonde.designs.view import CrawlView
from netsonde.pages.buffer import Array

BATCHES = 256  # so that a byte can name one
_FEW_WALKERS = 4


class Weighting(Protocol):
    """The part of a `Design` that visits need."""

    def burn_in(self, draws: int) -> int: ...
    def node_weights(self, view: CrawlView) -> Array: ...
    def step_weights(self, view: CrawlView) -> Array | None: ...


@dataclass
class Visits:
    """The draws that count: a draw is a step, or with a stride the last of that many steps."""

    view: CrawlView
    design: Weighting
    _span: slice
    _stride: int
    bounds: Array
    """Where each batch starts."""

    @classmethod
    def after_burn_in(
        cls,
        view: CrawlView,
        design: Weighting,
        draws: int,
        stride: int = 1,
        most: int | None = None,
    ) -> Self:
        first = design.burn_in(min(draws, most or draws))
        count = min(draws - first, most or draws)
        batches = max(min(BATCHES, count), 1)
        bounds = np.arange(batches + 1) * count // batches
        return cls(view, design, slice(first, first + count), stride, bounds)

    @property
    def first(self) -> int:
        return int(self._span.start)

    @property
    def count(self) -> int:
        return int(self.bounds[-1])

    @cached_property
    def sizes(self) -> Array:
        """By batch: how many draws it has."""
        return np.diff(self.bounds)

    @cached_property
    def batches(self) -> Array:
        return np.arange(len(self.sizes), dtype=np.uint8).repeat(self.sizes)

    def of_single_steps(self) -> "Visits":
        """Every step of the same strides, in the same batches."""
        span = slice(self._span.start * self._stride, self._span.stop * self._stride)
        return Visits(self.view, self.design, span, 1, self.bounds * self._stride)

    def of(self, by_draw: Array) -> Array:
        """The counted entries, one walker after another."""
        kept = by_draw[self._span]
        return kept if self._order is None else kept.take(self._order)

    def at(self, by_step: Array) -> Array:
        return self.of(by_step[self._stride - 1 :: self._stride])

    @cached_property
    def _order(self) -> Array | None:
        walkers = self.view.pages.walkers[self._stride - 1 :: self._stride][self._span]
        if not (highest := walkers.max(initial=0)):
            return None
        if highest < _FEW_WALKERS:
            return np.concatenate([np.flatnonzero(walkers == each) for each in range(highest + 1)])
        return np.argsort(walkers.astype(np.min_scalar_type(highest)), kind="stable")

    @cached_property
    def nodes(self) -> Array:
        return self.at(self.view.pages.trace)

    @cached_property
    def weights(self) -> Array:
        """The inverse of each draw's probability, up to a constant (Hansen and Hurwitz)."""
        return self.weights_at(self.nodes, self.at)

    def weights_at(self, nodes: Array, steps: Callable[[Array], Array]) -> Array:
        """The same for the nodes that `steps` selects from the trace."""
        weights: Array = self.by_node.take(nodes)
        return weights if self.by_step is None else weights * steps(self.by_step)

    @cached_property
    def by_step(self) -> Array | None:
        return self.design.step_weights(self.view)

    @cached_property
    def by_node(self) -> Array:
        return self.design.node_weights(self.view)
