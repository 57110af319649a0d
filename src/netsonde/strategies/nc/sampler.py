"""The sampler's loop: keep the frontier in step with the pages, and follow its best edge."""

from dataclasses import dataclass
from typing import NamedTuple

from netsonde import checks
from netsonde.backbones.nc_score import DENOMINATORS, check_weights
from netsonde.compiled import inline, kernel
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import edge_weight, ensure_step, expect, visit
from netsonde.pages.rng import randint
from netsonde.sources.base import Source
from netsonde.strategies.base import Compiled
from netsonde.strategies.nc.frontier import (
    Frontier,
    add_edge,
    best_end,
    empty_frontier,
    put_back,
    rescore,
    warm_end,
    withdraw,
)

_PLACE = fields(i8="target absorbed")


class _State(NamedTuple):
    place: Record
    starts: Array
    frontier: Frontier


@kernel
def _sample(pages: Pages, state: _State) -> None:
    counters, (place, starts, frontier) = pages.counters, state
    sides = 1 + counters.directed
    while place.target >= 0 and ensure_step(pages, place.target):
        visit(pages, place.target, 0)
        if counters.steps < len(starts):
            place.target = starts[counters.steps]
            continue
        for end in range(sides * place.target, sides * (place.target + 1)):
            withdraw(frontier, end)
            frontier.ends[end].latest = 0
        _absorb(pages, frontier, place.absorbed)
        place.absorbed = counters.edges
        if counters.steps == len(starts):
            place.target = _random_neighbor(pages, frontier)
        else:
            place.target = best_end(frontier, counters) // sides
            expect(pages, max(place.target, 0), 0)
            warm_end(frontier, sides * max(place.target, 0))
            put_back(frontier)


@inline
def _ends(pages: Pages, edge: int) -> tuple[int, int]:
    sides = 1 + pages.counters.directed
    return sides * pages.sources[edge], sides * pages.targets[edge] + sides - 1


@inline
def _absorb(pages: Pages, frontier: Frontier, first: int) -> None:
    """Take in the edges that the latest lists showed."""
    counters, ends, shift = pages.counters, frontier.ends, int(pages.counters.directed)
    unsettling = False
    for edge in range(first, counters.edges):
        weight = edge_weight(pages, edge)
        frontier.sample.total += weight if counters.directed else 2 * weight
        for end in _ends(pages, edge):
            ends[end].strength += weight
            unsettling |= ends[end].anchors
            warm_end(frontier, end)
    if unsettling:
        _rescore_anchored(pages, frontier, first)
    for edge in range(first, counters.edges):
        anchor, end = _ends(pages, edge)
        if pages.nodes[anchor >> shift].status == codes.OPEN:
            anchor, end = end, anchor
        weight = edge_weight(pages, edge)
        if weight and pages.nodes[end >> shift].status == codes.OPEN:
            ends[anchor].anchors = True
            add_edge(frontier, edge, weight, anchor, end)


@inline
def _rescore_anchored(pages: Pages, frontier: Frontier, first: int) -> None:
    """Rescore the edges of an explored end whose strength has changed.

    An explored end's strength is fixed, unless its list was cut or left an edge out.
    """
    sides = 1 + pages.counters.directed
    for edge in range(first, pages.counters.edges):
        for anchor in _ends(pages, edge):
            if frontier.ends[anchor].anchors:
                node = pages.nodes[anchor // sides]
                for neighbor in pages.slots[node.start : node.start + node.size]:
                    for end in range(sides * neighbor, sides * (neighbor + 1)):
                        rescore(frontier, end)


@inline
def _random_neighbor(pages: Pages, frontier: Frontier) -> int:
    """A uniform node of the first frontier, or -1."""
    shift, choice, seen = int(pages.counters.directed), -1, 0
    for node in range(pages.counters.nodes):
        if frontier.ends[node << shift].latest or frontier.ends[(node << shift) + shift].latest:
            seen += 1
            if not randint(pages.counters, seen):
                choice = node
    return choice


@dataclass
class NoiseCorrected(Compiled):
    """Explores the node at the end of the sample's most surprising edge."""

    denominator: str = "deviation"
    """`deviation` gives a z-score; `variance` gives the formula as the paper prints it."""

    kernel = staticmethod(_sample)
    check_weights = staticmethod(check_weights)

    def prepare(self, source: Source, budget: Budget) -> None:
        checks.one_of("denominator", self.denominator, DENOMINATORS)
        self._sides = 1 + source.directed

    def state(self, starts: Array, capacity: Capacity) -> _State:
        frontier = empty_frontier(capacity, self._sides, self.denominator == "variance")
        return _State(record(_PLACE, target=starts[0]), starts, frontier)
