"""Shortest paths between random pairs of nodes (Rezvanian and Meybodi 2015)."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from netsonde import checks
from netsonde.compiled import inline, int64, kernel
from netsonde.graph.core import Graph
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_node, ensure_random, ensure_step, expect
from netsonde.sources.base import Source
from netsonde.strategies.drawn import UniformVertices
from netsonde.strategies.links import edge_rows, noted_links, on_rows, visit_linked

# `drawn` counts the ends drawn so far. A search marks its nodes with `mark` plus their side.
# `node` is the next one of the path to visit, and `before` the last.
_SEARCH = fields(i8="drawn mark side node before")
# Places in a side's queue: the next node to expand, the end of its level, and the end of all.
_FRONT = fields(i8="head level tail")


class _State(NamedTuple):
    search: Record
    fronts: Array
    queues: Array
    """A column for each side."""
    marks: Array
    parents: Array


@kernel
def _trace_paths(pages: Pages, state: _State) -> None:
    search = state.search
    while True:
        while search.node >= 0:
            if not ensure_step(pages, search.node):
                return
            visit_linked(pages, search.node, search.before, True)
            search.before, search.node = search.node, state.parents[search.node]
        if pages.counters.steps and not ensure_step(pages, search.before):
            return  # nothing is read for a step past the budget
        while search.drawn < 2:
            if not ensure_random(pages):
                return
            node, front = pages.calls[pages.counters.calls - 1].node, state.fronts[search.drawn]
            front.head = front.level = front.tail = 0
            _reach(state, search.drawn, node, codes.UNKNOWN)
            search.drawn += 1
        if not _ensure_path(pages, state):
            return
        search.drawn, search.side, search.before = 0, 0, codes.UNKNOWN
        search.mark += 2


@inline
def _ensure_path(pages: Pages, state: _State) -> bool:
    """Search from both ends, a level at a time. Without a path, the first end stands alone."""
    counters, search, fronts, queues = pages.counters, state.search, state.fronts, state.queues
    origin, goal = int64(queues[0, 0]), int64(queues[0, 1])
    if not (ensure_node(pages, origin) and ensure_node(pages, goal)):
        return False
    both_ways = not counters.directed or counters.first_side != counters.last_side
    while origin != goal and _is_read(pages, origin) and _is_read(pages, goal):
        if fronts[search.side].head == fronts[search.side].level:
            waiting = fronts[0].tail - fronts[0].head, fronts[1].tail - fronts[1].head
            # In a tie the other side has its turn, and may meet a hub without going through it.
            turn = waiting[1] < waiting[0] + (fronts[1].head < fronts[0].head)
            search.side = both_ways and turn
            fronts[search.side].level = fronts[search.side].tail
        side, front = search.side, fronts[search.side]
        if front.head == front.tail:
            break
        node, last = int64(queues[front.head, side]), front.tail - 1
        expect(
            pages, queues[min(front.head + 1, last), side], queues[min(front.head + 3, last), side]
        )
        if not ensure_node(pages, node):
            return False
        start, size = pages.nodes[node].start, pages.nodes[node].size * _is_read(pages, node)
        for neighbor in pages.slots[start : start + size]:
            if state.marks[neighbor] < search.mark:
                _reach(state, side, neighbor, node)
            elif state.marks[neighbor] != search.mark + side:
                if not ensure_node(pages, neighbor):
                    return False
                if _is_read(pages, neighbor):
                    _join(state, node, neighbor)
                    return True
        front.head += 1
    search.node = origin
    return True


@inline
def _is_read(pages: Pages, node: int) -> bool:
    return bool(pages.nodes[node].status == codes.EXPLORED)


@inline
def _reach(state: _State, side: int, node: int, parent: int) -> None:
    front = state.fronts[side]
    state.marks[node], state.parents[node] = state.search.mark + side, parent
    state.queues[front.tail, side] = node
    front.tail += 1


@inline
def _join(state: _State, node: int, neighbor: int) -> None:
    """Turn round the parents on the origin's side, so that they lead from origin to goal."""
    if state.search.side:
        node, neighbor = neighbor, node
    while node >= 0:
        parent = int64(state.parents[node])
        state.parents[node] = neighbor
        node, neighbor = parent, node
    state.search.node = neighbor


@dataclass
class ShortestPaths(UniformVertices):
    """Visits a shortest path between each two draws; selects the `top` share of edges by use."""

    top: float = 1.0

    kernel = staticmethod(_trace_paths)

    def prepare(self, source: Source, budget: Budget) -> None:
        super().prepare(source, budget)
        checks.share("top", self.top)

    def state(self, starts: Array, capacity: Capacity) -> _State:
        return _State(
            record(_SEARCH, mark=1, node=codes.UNKNOWN),
            np.zeros(2, _FRONT),
            np.empty((capacity.nodes, 2), np.uint32),
            np.zeros(capacity.nodes, np.uint32),
            np.empty(capacity.nodes, np.int32),
        )

    def selection(self, seen: Graph, pages: Pages, state: Any) -> Graph:
        rows = edge_rows(seen, *noted_links(pages))
        if self.top < 1:
            rows, firsts, uses = np.unique(rows, return_index=True, return_counts=True)
            rows = rows[np.lexsort((firsts, -uses))[: math.ceil(round(self.top * len(rows), 6))]]
        return on_rows(seen, rows)
