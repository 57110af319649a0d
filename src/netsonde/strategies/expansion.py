"""Community structure expansion: the greedy sampler of Maiya and Berger-Wolf (2010)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from netsonde.compiled import inline, int64, kernel
from netsonde.graph.core import Graph
from netsonde.heap import Heap, empty_heap, put, remove
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_node, ensure_step, expect, visit
from netsonde.pages.rng import randint, uniform
from netsonde.strategies.base import Compiled
from netsonde.strategies.links import among_visited

# `read` and `reached` are places in the queue.
_PLACE = fields(i8="starts read reached")
_OUTSIDE, _REACHED, _COUNTED = 0, 1, 2


class _State(NamedTuple):
    place: Record
    marks: Array
    queue: Array
    """The sample's neighbours. The unread are shuffled, so that a budget cuts them off fairly."""
    candidates: Heap
    """By a bound on their gain, which can only fall, plus a fraction that breaks ties."""


@kernel
def _expand(pages: Pages, state: _State) -> None:
    counters, place, queue = pages.counters, state.place, state.queue
    state.marks[: place.starts] = _REACHED
    while ensure_step(pages, 0):  # so that nothing is read for a step past the budget
        node = counters.steps
        if node >= place.starts:
            while place.read < place.reached:
                candidate, last = queue[place.read], place.reached - 1
                if not ensure_node(pages, candidate):
                    return
                expect(pages, queue[min(place.read + 3, last)], queue[min(place.read + 7, last)])
                if pages.nodes[candidate].status < codes.HIDDEN or pages.nodes[candidate].size:
                    bound = pages.nodes[candidate].size + uniform(counters) / 2
                    put(state.candidates, candidate, bound)
                place.read += 1
            if not state.candidates.items[0]:
                return
            node = _take_best(pages, state)
        visit(pages, node, 0)
        start = pages.nodes[node].start
        for neighbor in pages.slots[start : start + pages.nodes[node].size]:
            if state.marks[neighbor] == _OUTSIDE:
                other = place.read + randint(counters, place.reached + 1 - place.read)
                queue[place.reached] = queue[other]
                state.marks[neighbor], queue[other] = _REACHED, neighbor
                place.reached += 1


@inline
def _take_best(pages: Pages, state: _State) -> int:
    heap = state.candidates
    while True:
        node, bound = int64(heap.items[1]), heap.keys[1]
        loss = int(bound) - _gain(pages, state.marks, pages.nodes[node])
        if not loss:
            remove(heap, node)
            return node
        put(heap, node, bound - loss)


@inline
def _gain(pages: Pages, marks: Array, node: Record) -> int:
    """How many of its neighbours are neither in the sample nor next to it."""
    gain = 0
    for neighbor in pages.slots[node.start : node.start + node.size]:
        gain += marks[neighbor] == _OUTSIDE
        marks[neighbor] |= _COUNTED  # a mutual tie is listed twice
    for neighbor in pages.slots[node.start : node.start + node.size]:
        marks[neighbor] &= _REACHED
    return gain


@dataclass
class Expansion(Compiled):
    """Reads all the sample's neighbours, and adds the one that brings the most new neighbours."""

    kernel = staticmethod(_expand)

    def state(self, starts: Array, capacity: Capacity) -> _State:
        return _State(
            record(_PLACE, starts=starts.max() + 1),
            np.zeros(capacity.nodes, np.uint8),
            np.empty(capacity.nodes, np.uint32),
            empty_heap(capacity.nodes),
        )

    def selection(self, seen: Graph, pages: Pages, state: Any) -> Graph:
        return among_visited(seen, pages)
