"""Random nodes with their neighbours (Leskovec and Faloutsos 2006), or with one of their edges
(Krishnamurthy et al. 2005)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from netsonde import checks
from netsonde.compiled import inline, kernel
from netsonde.graph.core import Graph
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_random, ensure_step, expect, expect_draws, visit
from netsonde.pages.lists import list_of
from netsonde.pages.rng import randint
from netsonde.sources.adjacency import degrees
from netsonde.sources.base import Source
from netsonde.sources.draws import drawn_with_replacement
from netsonde.strategies.drawn import UniformVertices
from netsonde.strategies.links import edge_rows, noted_links, on_rows, visit_linked
from netsonde.strategies.walking import side_of

# The neighbours still to read are in slots[slot:stop].
_PLACE = fields(i8="drawn slot stop")


class _State(NamedTuple):
    place: Record


@inline
def _ensure_drawn(pages: Pages, place: Record) -> bool:
    if place.drawn < 0:
        if not ensure_random(pages):
            return False
        place.drawn = pages.calls[pages.counters.calls - 1].node
        expect_draws(pages)
    return ensure_step(pages, place.drawn)


@kernel
def _read_neighbors(pages: Pages, state: _State) -> None:
    place, slots = state.place, pages.slots
    while True:
        while place.slot < place.stop:
            neighbor = slots[place.slot]
            if pages.nodes[neighbor].status == codes.OPEN:
                if not ensure_step(pages, neighbor):
                    return
                visit(pages, neighbor, 0)
            place.slot += 1
            last = place.stop - 1
            expect(pages, slots[min(place.slot + 1, last)], slots[min(place.slot + 3, last)])
        if not _ensure_drawn(pages, place):
            return
        node, place.drawn = place.drawn, codes.UNKNOWN
        visit(pages, node, 0)
        if pages.nodes[node].status == codes.EXPLORED:
            place.slot = pages.nodes[node].start
            place.stop = place.slot + list_of(pages, node, pages.counters.first_side).size


@kernel
def _pick_edges(pages: Pages, state: _State) -> None:
    counters, place = pages.counters, state.place
    while _ensure_drawn(pages, place):
        node, other, inward = pages.nodes[place.drawn], codes.UNKNOWN, False
        if node.status == codes.EXPLORED and node.size:
            slot = node.start + randint(counters, node.size)
            other = pages.slots[slot]
            inward = counters.first_side + side_of(pages, place.drawn, slot) > 0
        visit_linked(pages, place.drawn, other, inward)
        place.drawn = codes.UNKNOWN


@dataclass
class _Incident(UniformVertices):
    def state(self, starts: Array, capacity: Capacity) -> _State:
        return _State(record(_PLACE, drawn=codes.UNKNOWN))


@dataclass
class NodeNeighbors(_Incident):
    """Draws nodes uniformly, and reads each with all its out-neighbours."""

    kernel = staticmethod(_read_neighbors)


@dataclass
class NodeEdges(_Incident):
    """Draws nodes uniformly, and selects a random edge of each."""

    kernel = staticmethod(_pick_edges)

    def selection(self, seen: Graph, pages: Pages, state: Any) -> Graph:
        return on_rows(seen, edge_rows(seen, *noted_links(pages)))


@dataclass
class HybridNodeEdges(NodeEdges):
    """Draws an edge as `rne` does with probability `by_node`, and otherwise uniformly."""

    by_node: float = 0.8

    needs_whole_graph = True

    def prepare(self, source: Source, budget: Budget) -> None:
        super().prepare(source, budget)
        checks.share("by_node", self.by_node)

    def _draws(self, graph: Graph, rng: np.random.Generator) -> Iterator[Array]:
        # A random edge of a node drawn by degree is a uniform edge.
        degree = degrees(graph)
        weights = self.by_node / len(degree) + (1 - self.by_node) / max(degree.sum(), 1) * degree
        return self._while_useful(drawn_with_replacement(graph, rng, weights), weights)
