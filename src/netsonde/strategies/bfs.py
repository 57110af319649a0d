"""Breadth-first search."""

from dataclasses import dataclass
from typing import NamedTuple

from netsonde.compiled import kernel
from netsonde.pages.arrays import Pages, Room
from netsonde.pages.need import expect, need_step, visit
from netsonde.pages.supply import Array
from netsonde.strategies.base import Compiled


class Nothing(NamedTuple):
    """The state of a strategy that finds its place from the pages alone."""


@kernel
def _search(pages: Pages, state: Nothing) -> None:
    # Nodes are numbered as they are discovered, which is the order of the queue.
    meter = pages.meter
    while meter.steps < meter.nodes and need_step(pages, meter.steps):
        visit(pages, meter.steps, 0)
        expect(pages, min(meter.steps + 3, meter.nodes - 1), min(meter.steps + 7, meter.nodes - 1))


@dataclass
class BreadthFirst(Compiled):
    """Explores nodes in the order they were discovered."""

    kernel = staticmethod(_search)

    def state(self, starts: Array, room: Room) -> Nothing:
        return Nothing()
