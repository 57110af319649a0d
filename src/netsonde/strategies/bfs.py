"""Breadth-first search."""

from dataclasses import dataclass
from typing import NamedTuple

from netsonde.compiled import kernel
from netsonde.pages.arrays import Capacity, Pages
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_step, expect, visit
from netsonde.strategies.base import Compiled


class Nothing(NamedTuple):
    """The state of a strategy that finds its place from the pages alone."""


@kernel
def _search(pages: Pages, state: Nothing) -> None:
    # Nodes are numbered as they are discovered, which is the order of the queue.
    counters = pages.counters
    while counters.steps < counters.nodes and ensure_step(pages, counters.steps):
        visit(pages, counters.steps, 0)
        expect(
            pages,
            min(counters.steps + 3, counters.nodes - 1),
            min(counters.steps + 7, counters.nodes - 1),
        )


@dataclass
class BreadthFirst(Compiled):
    """Explores nodes in the order they were discovered."""

    kernel = staticmethod(_search)

    def state(self, starts: Array, capacity: Capacity) -> Nothing:
        return Nothing()
