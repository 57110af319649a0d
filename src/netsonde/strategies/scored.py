"""Samplers that explore the discovered node of the highest score. Direction is ignored.

A node's score changes only when a new list shows it, so a heap holds the true maximum.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from netsonde.backbones.disparity import surprise
from netsonde.backbones.nc_score import check_weights, z_score
from netsonde.backbones.polya import log_flat_tail
from netsonde.compiled import inline, kernel
from netsonde.heap import Heap, empty_heap, put, remove
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import edge_weight, ensure_step, visit
from netsonde.pages.rng import uniform
from netsonde.strategies.base import Compiled

_DISPARITY, _POLYA, _NODE_NC = range(3)
_RESCORING_GROWTH = 1.05

_PLACE = fields(f8="total scored_at", i8="rule target tallied")
# `around` is the sum of its explored neighbours' strengths; `best` its edges' best score at those.
_NODE = fields(f8="strength degree heaviest around best tie_break")


class _State(NamedTuple):
    place: Record
    starts: Array
    nodes: Array
    heap: Heap


@kernel
def _explore(pages: Pages, state: _State) -> None:
    counters, place, heap = pages.counters, state.place, state.heap
    while ensure_step(pages, place.target):
        visit(pages, place.target, 0)
        if counters.steps < len(state.starts):
            place.target = state.starts[counters.steps]
            continue
        _take_in(pages, state)
        while heap.items[0] and pages.nodes[heap.items[1]].status != codes.OPEN:
            remove(heap, heap.items[1])
        if not heap.items[0]:
            return
        place.target = heap.items[1]


@inline
def _take_in(pages: Pages, state: _State) -> None:
    """Score the edges that the latest lists showed.

    First the strengths, since an edge's score needs all of its explored end's.
    """
    counters, place, nodes = pages.counters, state.place, state.nodes
    new = range(place.tallied, counters.edges)
    for edge in new:
        weight = edge_weight(pages, edge)
        place.total += 2 * weight
        for end in pages.sources[edge], pages.targets[edge]:
            nodes[end].strength += weight
            nodes[end].degree += weight > 0
            nodes[end].heaviest = max(nodes[end].heaviest, weight)
    rescoring = place.rule == _NODE_NC and place.total > _RESCORING_GROWTH * place.scored_at
    place.scored_at = place.total if rescoring else place.scored_at
    for edge in new:
        near, far, weight = pages.sources[edge], pages.targets[edge], edge_weight(pages, edge)
        near, far = (far, near) if pages.nodes[near].status == codes.OPEN else (near, far)
        if pages.nodes[far].status == codes.OPEN and weight:
            nodes[far].around += nodes[near].strength
            nodes[far].best = max(nodes[far].best, _at_end(place, weight, nodes[near]))
            _enter(pages, state, far)
    place.tallied = counters.edges
    for node in range(counters.nodes * rescoring):
        if state.heap.places[node]:
            _enter(pages, state, node)


@inline
def _at_end(place: Record, weight: float, end: Record) -> float:
    if place.rule == _NODE_NC or end.degree < 2:
        return 0.0
    others = max(end.strength - weight, weight * 1e-16)
    if place.rule == _DISPARITY:
        return surprise(weight, others, end.degree - 1)
    return -log_flat_tail(weight, others, end.degree - 1)


@inline
def _enter(pages: Pages, state: _State, index: int) -> None:
    place, node = state.place, state.nodes[index]
    node.tie_break = node.tie_break or uniform(pages.counters) or 0.5
    if place.rule == _NODE_NC:
        total = place.scored_at
        score = z_score(node.strength, min(node.around, total), node.strength, total, False)
    else:
        score = max(node.best, _at_end(place, node.heaviest, node))
    # Scores that agree to seven digits are tied, and the digits after those hold the tie's lot.
    rounded = float(np.float32(min(max(score, -1e38), 1e38)))
    put(state.heap, index, rounded + (abs(rounded) + 1e-200) * node.tie_break * 2.0**-26)


@dataclass
class _Scored(Compiled):
    rule: ClassVar[int]
    kernel = staticmethod(_explore)
    check_weights = staticmethod(check_weights)

    def state(self, starts: Array, capacity: Capacity) -> _State:
        place = record(_PLACE, rule=self.rule, target=starts[0])
        return _State(place, starts, np.zeros(capacity.nodes, _NODE), empty_heap(capacity.nodes))


@dataclass
class Disparity(_Scored):
    """Follows the edge that the disparity filter finds most significant, from either end."""

    rule = _DISPARITY


@dataclass
class Polya(_Scored):
    """Follows the edge that the Polya urn filter finds most significant, from either end."""

    rule = _POLYA


@dataclass
class NodeNoiseCorrected(_Scored):
    """Scores a node's edges as one, from all its explored neighbours as one."""

    rule = _NODE_NC
