"""`auto`: reads a page at a time, of a node drawn by a softmax of scores that suit the goal.

Between reviews, a node's score changes only with a page that shows it or is its own, so a heap
holds the true maximum. Starts are read whole. Direction and weights are ignored.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from netsonde import checks
from netsonde.compiled import helper, inline, int64, kernel
from netsonde.heap import Heap, empty_heap, put, remove
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_page, visit
from netsonde.pages.lists import next_page
from netsonde.pages.rng import uniform
from netsonde.sources.base import Source
from netsonde.strategies.aims import AIMS, Coefficients
from netsonde.strategies.base import Compiled

_REVIEW_GROWTH = 1.2

_PLACE = fields(f8="mean_log_degree reviewed_at", i8="target tallied pages unfinished")
# `parent_degree` and `overlap` are sums over the times it was seen. Times are counts of pages.
_NODE = fields(
    f8="noise parent_degree overlap own_overlap", u4="times_seen degree pages first last"
)
_COEFFICIENTS = fields(f8=" ".join(Coefficients._fields))


class _State(NamedTuple):
    place: Record
    starts: Array
    aim: Array
    coefficients: Array
    """The aim's four sets of coefficients as one, for the crawl as it was at the last review."""
    nodes: Array
    heap: Heap


@kernel
def _explore(pages: Pages, state: _State) -> None:
    counters, place = pages.counters, state.place
    while counters.steps < counters.pause_at_step:
        side, number = next_page(pages, place.target)
        if not ensure_page(pages, place.target, side, number):
            return
        if pages.nodes[place.target].status != codes.OPEN:
            visit(pages, place.target, 0)
        if counters.steps < len(state.starts):
            place.target = state.starts[counters.steps]
            continue
        for call in range(place.tallied, counters.calls):
            if pages.calls[call].kind == codes.LIST:
                _take_in(pages, state, call)
        place.tallied = counters.calls
        if place.pages > _REVIEW_GROWTH * place.reviewed_at:
            _review(pages, state)
        if not _choose(pages, state):
            return
    counters.halt = codes.PAUSE


@inline
def _take_in(pages: Pages, state: _State, call: int) -> None:
    page, place = pages.calls[call], state.place
    owner = state.nodes[page.node]
    nodes_before = pages.calls[call - 1].nodes if call else len(state.starts)
    edges = _new_edges(pages, call)
    place.pages += 1
    place.unfinished += pages.nodes[page.node].status == codes.OPEN
    owner.pages += 1
    owner.degree += len(edges)
    owner.own_overlap = 1 - min((page.nodes - nodes_before) / max(page.size, 1), 1)
    owner.last, owner.noise = place.pages, _gumbel(pages.counters)
    _enter(pages, state, page.node)
    for edge in edges:
        index = _far_end(pages, edge, page.node)
        node = state.nodes[index]
        if not node.first:
            node.first, node.noise = place.pages, _gumbel(pages.counters)
        node.times_seen += 1
        node.degree += 1
        node.parent_degree += math.log(owner.degree)
        node.overlap += owner.own_overlap
        node.last = place.pages
        _enter(pages, state, index)


@inline
def _new_edges(pages: Pages, call: int) -> range:
    return range(int64(pages.calls[call - 1].edges) if call else 0, pages.calls[call].edges)


@inline
def _far_end(pages: Pages, edge: int, near: int) -> int:
    return int(pages.targets[edge] if pages.sources[edge] == near else pages.sources[edge])


@inline
def _gumbel(counters: Record) -> float:
    """Gumbel noise: the highest of such noisy scores is a draw by their exponentials."""
    return -math.log(-math.log(uniform(counters) or 0.5))


@helper
def _review(pages: Pages, state: _State) -> None:
    """Recompute the coefficients from the crawl so far, and score every node again."""
    counters, place, aim = pages.counters, state.place, state.aim
    begun, total, squares = 0, 0.0, 0.0
    for node in state.nodes[: counters.nodes]:
        if node.pages:
            log_degree = math.log(max(node.degree, 1))
            begun, total, squares = begun + 1, total + log_degree, squares + log_degree * log_degree
    place.reviewed_at, place.mean_log_degree = place.pages, total / begun
    paging = place.unfinished / place.pages
    spread = min(math.sqrt(max(squares / begun - place.mean_log_degree**2, 0)), 1.5)
    cycles = max(1 - counters.nodes / (counters.edges + 1), 0)
    coefficients = state.coefficients.view(np.float64)
    for at in range(len(coefficients)):
        coefficients[at] = (
            aim[0, at] + aim[1, at] * paging + aim[2, at] * spread + aim[3, at] * cycles
        )
    for index in range(counters.nodes):
        if state.heap.places[index]:
            _enter(pages, state, index)


@inline
def _enter(pages: Pages, state: _State, index: int) -> None:
    read = pages.nodes[index]
    if read.status == codes.OPEN:
        score = _score(state.place, state.coefficients[0], state.nodes[index], read.size)
        put(state.heap, index, score)
    else:
        remove(state.heap, index)


@helper
def _score(place: Record, weights: Record, node: Record, listed: int) -> float:
    times_seen, now = max(node.times_seen, 1), max(place.reviewed_at, 1)
    parent_degree, recency = (
        node.parent_degree / times_seen - place.mean_log_degree,
        math.log(node.last / now),
    )
    score = node.noise
    if node.pages:
        score += (
            weights.begun
            + weights.begun_parent_degree * parent_degree
            + weights.begun_recency * recency
        )
        score += weights.repeats * math.log1p(max(int64(node.degree) - listed, 0))
        score += weights.pages * math.log(node.pages) + weights.own_overlap * node.own_overlap
    else:
        score += weights.times_seen * math.log(times_seen) + weights.seen_again * (times_seen > 1)
        score += weights.parent_degree * parent_degree + weights.overlap * node.overlap / times_seen
        score += weights.recency * recency + weights.youth * math.log(node.first / now)
    return float(score)


@inline
def _choose(pages: Pages, state: _State) -> bool:
    heap, place, call = state.heap, state.place, pages.counters.calls - 1
    while heap.items[0] and pages.nodes[heap.items[1]].status != codes.OPEN:
        remove(heap, heap.items[1])
    if not heap.items[0]:
        return False
    place.target, best = heap.items[1], heap.keys[1] - state.coefficients[0].follow
    for edge in _new_edges(pages, call):
        index = _far_end(pages, edge, pages.calls[call].node)
        if heap.places[index] and heap.keys[heap.places[index]] > best:
            place.target, best = index, heap.keys[heap.places[index]]
    return True


@dataclass
class Aimed(Compiled):
    """Picks the next page at random, by scores that serve an analysis, or all of them."""

    aim: str = "structure"

    version = 2
    kernel = staticmethod(_explore)

    def prepare(self, source: Source, budget: Budget) -> None:
        checks.one_of("aim", self.aim, AIMS)

    def state(self, starts: Array, capacity: Capacity) -> _State:
        aim = np.array(AIMS[self.aim], float)
        nodes, heap = np.zeros(capacity.nodes, _NODE), empty_heap(capacity.nodes)
        place = record(_PLACE, target=starts[0])
        return _State(place, starts, aim, np.zeros(1, _COEFFICIENTS), nodes, heap)
