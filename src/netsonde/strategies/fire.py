"""Searches that follow only some neighbours: forest fire and snowball (Coscia, section 2)."""

from dataclasses import dataclass
from typing import NamedTuple

from netsonde import checks
from netsonde.compiled import inline, kernel
from netsonde.pages import codes
from netsonde.pages.arrays import Pages, Record, Room, fields, record
from netsonde.pages.budget import UNLIMITED, Budget
from netsonde.pages.chance import below, happens
from netsonde.pages.need import expect, need_step, visit
from netsonde.pages.supply import Array
from netsonde.sources.base import Source
from netsonde.strategies.base import Compiled
from netsonde.strategies.lineup import Lineup, lineup, move, node_at, place_of

_FIRE = fields(f8="burn", i8="most lit", b1="rekindle")


class _State(NamedTuple):
    fire: Record
    line: Lineup
    """The nodes visited, then those lit and waiting, then those spared so far."""


@kernel
def _burn(pages: Pages, state: _State) -> None:
    meter, fire, line = pages.meter, state.fire, state.line
    while meter.steps < fire.lit:
        node = node_at(line, meter.steps)
        if not need_step(pages, node):
            return
        visit(pages, node, 0)
        soon, later = min(meter.steps + 3, fire.lit - 1), min(meter.steps + 7, fire.lit - 1)
        expect(pages, node_at(line, soon), node_at(line, later))
        _spread(pages, state, pages.nodes[node])
        if meter.steps == fire.lit and fire.rekindle and fire.lit < meter.nodes:
            _light(state, node_at(line, fire.lit + below(meter, meter.nodes - fire.lit)))


@inline
def _spread(pages: Pages, state: _State, node: Record) -> None:
    """Light each unlit neighbour with the fire's probability, then keep `most` of them."""
    meter, fire, line = pages.meter, state.fire, state.line
    first = fire.lit
    for neighbor in pages.slots[node.start : node.start + node.size]:
        place = place_of(line, neighbor)
        burns = happens(meter, fire.burn) & (place >= fire.lit)
        burns &= pages.nodes[neighbor].status == codes.OPEN
        # A coin toss is too hard to predict, so a spared node is moved to where it is.
        move(line, neighbor, place + burns * (fire.lit - place))
        fire.lit += burns
    if fire.lit - first > fire.most:
        for place in range(first, first + fire.most):
            move(line, node_at(line, place + below(meter, fire.lit - place)), place)
        fire.lit = first + fire.most


@inline
def _light(state: _State, node: int) -> None:
    move(state.line, node, state.fire.lit)
    state.fire.lit += 1


def _state(starts: Array, room: Room, burn: float, most: int, rekindle: bool) -> _State:
    # The starts were discovered before any of their neighbours.
    fire = record(_FIRE, burn=burn, most=most, rekindle=rekindle, lit=starts.max() + 1)
    return _State(fire, lineup(room))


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

    def state(self, starts: Array, room: Room) -> _State:
        return _state(starts, room, self.burn, UNLIMITED, self.rekindle)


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

    def state(self, starts: Array, room: Room) -> _State:
        return _state(starts, room, 1, self.n, self.rekindle)
