"""The spiky ball (Ricaud, Aspert and Miz 2020): breadth first, over some of each layer's edges."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np

from netsonde import checks
from netsonde.compiled import inline, int64, kernel
from netsonde.errors import InputError
from netsonde.heap import Heap, empty_heap, put, remove
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import edge_weight, ensure_step, expect, visit
from netsonde.pages.rng import randint, uniform
from netsonde.sources.base import Source
from netsonde.strategies.base import Compiled
from netsonde.strategies.permutation import Permutation, move, node_at, permutation, place_of

_BALL = fields(f8="share source_power weight_power target_power", i8="taken edges", b1="rekindle")
_MOST_POWER = 100
_LEAST_WEIGHT, _MOST_WEIGHT = 1e-200, 1e200


class _State(NamedTuple):
    ball: Record
    order: Permutation
    """The nodes visited, then the rest of the layer, then those left out so far."""
    strengths: Array
    """By node: the weight of its edges that lead out of the layer. Zero between layers."""
    race: Heap


@kernel
def _grow(pages: Pages, state: _State) -> None:
    counters, ball, order = pages.counters, state.ball, state.order
    while counters.steps < ball.taken and ensure_step(pages, node_at(order, counters.steps)):
        visit(pages, node_at(order, counters.steps), 0)
        soon, later = (
            min(counters.steps + 3, ball.taken - 1),
            min(counters.steps + 7, ball.taken - 1),
        )
        expect(pages, node_at(order, soon), node_at(order, later))
        if counters.steps == ball.taken:
            _next_layer(pages, state)
        if counters.steps == ball.taken and ball.rekindle and ball.taken < counters.nodes:
            _take(
                state, node_at(order, ball.taken + randint(counters, counters.nodes - ball.taken))
            )


@inline
def _next_layer(pages: Pages, state: _State) -> None:
    """Draw the next layer by the Gumbel top-k method.

    The highest log weights, each with Gumbel noise, are a draw without replacement.
    """
    counters, ball, strengths, race = pages.counters, state.ball, state.strengths, state.race
    shown = range(ball.edges, counters.edges)
    for edge in shown:
        inner, outer = _ends(pages, state, edge)
        if pages.nodes[outer].status == codes.OPEN:
            strengths[inner] += _weight(pages, edge)
            strengths[outer] += _weight(pages, edge)
    for edge in shown:
        inner, outer = _ends(pages, state, edge)
        if pages.nodes[outer].status == codes.OPEN:
            key = (
                _log_power(strengths[inner], ball.source_power)
                + _log_power(_weight(pages, edge), ball.weight_power)
                + _log_power(strengths[outer], ball.target_power)
            )
            put(race, edge - ball.edges, key - math.log(-math.log(uniform(counters))))
    # The product can round up past a whole number.
    for _ in range(math.ceil(ball.share * race.items[0] * (1 - 1e-12))):
        _take(state, _ends(pages, state, ball.edges + race.items[1])[1])
        remove(race, race.items[1])
    race.items[0] = 0
    for edge in shown:
        strengths[pages.sources[edge]] = strengths[pages.targets[edge]] = 0
        race.places[edge - ball.edges] = 0
    ball.edges = counters.edges


@inline
def _ends(pages: Pages, state: _State, edge: int) -> tuple[int, int]:
    """The end that is earlier in the order, and the other."""
    source, target = int64(pages.sources[edge]), int64(pages.targets[edge])
    outward = place_of(state.order, source) < place_of(state.order, target)
    return (source, target) if outward else (target, source)


@inline
def _weight(pages: Pages, edge: int) -> float:
    return min(max(edge_weight(pages, edge), _LEAST_WEIGHT), _MOST_WEIGHT)


@inline
def _log_power(base: float, power: float) -> float:
    return power * math.log(base) if power and base != 1 else 0.0


@inline
def _take(state: _State, node: int) -> None:
    if place_of(state.order, node) >= state.ball.taken:
        move(state.order, node, state.ball.taken)
        state.ball.taken += 1


@dataclass
class SpikyBall(Compiled):
    """Follows a `share` of the edges out of each layer, drawn by powers of three weights."""

    share: float = 0.2
    source_power: float = 0.0
    weight_power: float = 1.0
    target_power: float = 0.0
    rekindle: bool = True

    kernel = staticmethod(_grow)

    def prepare(self, source: Source, budget: Budget) -> None:
        checks.share("share", self.share)
        checks.flag("rekindle", self.rekindle)
        for name in "source_power", "weight_power", "target_power":
            power = getattr(self, name)
            number = isinstance(power, Real) and not isinstance(power, bool)
            if not (number and abs(power) <= _MOST_POWER):
                raise InputError(
                    f"{name} must be a number from -{_MOST_POWER} to {_MOST_POWER}, not {power!r}."
                )

    def may_leave_nodes(self) -> bool:
        return not self.rekindle

    def state(self, starts: Array, capacity: Capacity) -> _State:
        ball = record(_BALL, taken=starts.max() + 1, **vars(self))
        strengths = np.zeros(capacity.nodes, float)
        return _State(ball, permutation(capacity), strengths, empty_heap(capacity.edges))
