"""Searches that follow only some neighbours: forest fire and snowball (Coscia, section 2)."""

from dataclasses import dataclass
from typing import NamedTuple

from netsonde import checks
from netsonde.compiled import inline, kernel
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.budget import UNLIMITED, Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_step, expect, visit
from netsonde.pages.rng import happens, randint
from netsonde.sources.base import Source
from netsonde.strategies.base import Compiled
from netsonde.strategies.permutation import Permutation, move, node_at, permutation, place_of

_FIRE = fields(f8="burn", i8="most lit", b1="rekindle")


class _State(NamedTuple):
    fire: Record
    order: Permutation
    """The nodes visited, then those lit and waiting, then those spared so far."""


@kernel
def _burn(pages: Pages, state: _State) -> None:
    counters, fire, order = pages.counters, state.fire, state.order
    while counters.steps < fire.lit:
        node = node_at(order, counters.steps)
        if not ensure_step(pages, node):
            return
        visit(pages, node, 0)
        soon, later = min(counters.steps + 3, fire.lit - 1), min(counters.steps + 7, fire.lit - 1)
        expect(pages, node_at(order, soon), node_at(order, later))
        _spread(pages, state, pages.nodes[node])
        if counters.steps == fire.lit and fire.rekindle and fire.lit < counters.nodes:
            _light(state, node_at(order, fire.lit + randint(counters, counters.nodes - fire.lit)))


@inline
def _spread(pages: Pages, state: _State, node: Record) -> None:
    """Light each unlit neighbour with the fire's probability, then keep `most` of them."""
    counters, fire, order = pages.counters, state.fire, state.order
    first = fire.lit
    for neighbor in pages.slots[node.start : node.start + node.size]:
        place = place_of(order, neighbor)
        burns = happens(counters, fire.burn) & (place >= fire.lit)
        burns &= pages.nodes[neighbor].status == codes.OPEN
        # A coin toss is too hard to predict, so a spared node is moved to where it is.
        move(order, neighbor, place + burns * (fire.lit - place))
        fire.lit += burns
    if fire.lit - first > fire.most:
        for place in range(first, first + fire.most):
            move(order, node_at(order, place + randint(counters, fire.lit - place)), place)
        fire.lit = first + fire.most


@inline
def _light(state: _State, node: int) -> None:
    move(state.order, node, state.fire.lit)
    state.fire.lit += 1


def _state(starts: Array, capacity: Capacity, burn: float, most: int, rekindle: bool) -> _State:
    # The starts were discovered before any of their neighbours.
    fire = record(_FIRE, burn=burn, most=most, rekindle=rekindle, lit=starts.max() + 1)
    return _State(fire, permutation(capacity))


@dataclass
class ForestFire(Compiled):
    """Breadth first, following each neighbour with probability `burn`."""

    burn: float = 0.5
    rekindle: bool = True

    kernel = staticmethod(_burn)

    def prepare(self, source: Source, budget: Budget) -> None:
        checks.share("burn", self.burn)
        checks.flag("rekindle", self.rekindle)

    def may_leave_nodes(self) -> bool:
        return not self.rekindle

    def state(self, starts: Array, capacity: Capacity) -> _State:
        return _state(starts, capacity, self.burn, UNLIMITED, self.rekindle)


@dataclass
class Snowball(Compiled):
    """Breadth first, following at most `n` neighbours of each node, chosen at random."""

    n: int = 3
    rekindle: bool = True

    kernel = staticmethod(_burn)

    def prepare(self, source: Source, budget: Budget) -> None:
        self.n = checks.whole_number("n", self.n, 1)
        checks.flag("rekindle", self.rekindle)

    def may_leave_nodes(self) -> bool:
        return not self.rekindle

    def state(self, starts: Array, capacity: Capacity) -> _State:
        return _state(starts, capacity, 1, self.n, self.rekindle)
