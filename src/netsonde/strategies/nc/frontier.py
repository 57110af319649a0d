"""The edges from explored to discovered nodes, kept so that the best is found without a scan.

An *end* is a node, or on a directed graph its out side or its in side: whatever has a strength.
The edges of a discovered end are either

- *grouped*: each is in the group of its exact weight and strengths, or
- *parked*: one bound covers them all until the end's strength doubles.

Groups and parked ends share a heap, keyed by bounds that stay true as the sample grows. To find
the best edge, take from the heap until the next bound is under the best score seen. Hubs gain
edges all the time but score low, so parking is what keeps a step's cost near its list's length.
"""

import math
from typing import NamedTuple

import numpy as np

from netsonde.backbones.nc_score import z_score
from netsonde.compiled import helper, inline, prefetch
from netsonde.heap import Heap, empty_heap, put, remove
from netsonde.pages.arrays import Capacity, Record, fields, record
from netsonde.pages.buffer import Array
from netsonde.pages.rng import randint
from netsonde.strategies.nc.bounds import bound, scale
from netsonde.strategies.nc.groups import ScoreClasses, empty_groups, join, leave, member

# `latest` is its newest edge plus one. `parked_until` is the strength its bound holds up to, and
# zero while it is grouped. `scanned`: its edges were scored one by one, and have not changed since.
_END = fields(f8="strength parked_until", u4="latest", b1="scanned anchors")
# `anchor` is the explored end, `end` the discovered one, `earlier` that end's last edge plus one.
_EDGE = fields(f8="weight", u4="anchor end earlier")
_SAMPLE = fields(f8="total", i8="taken", b1="by_variance")


class Frontier(NamedTuple):
    sample: Record
    ends: Array
    edges: Array
    table: ScoreClasses
    heap: Heap
    """Item 2g is group g, and item 2v + 1 is the parked end v."""
    taken: Array
    """The items taken from the heap in one search."""
    tied: Array


def empty_frontier(capacity: Capacity, sides: int, by_variance: bool) -> Frontier:
    items = 2 * max(capacity.edges + 1, sides * capacity.nodes)
    return Frontier(
        record(_SAMPLE, by_variance=by_variance),
        np.zeros(sides * capacity.nodes, _END),
        np.empty(capacity.edges, _EDGE),
        empty_groups(capacity.edges),
        empty_heap(items),
        np.empty(items, np.uint32),
        np.empty(capacity.edges, np.uint32),
    )


@inline
def add_edge(frontier: Frontier, index: int, weight: float, anchor: int, at: int) -> None:
    """Add an edge whose weight is in the strengths already."""
    edge, end = frontier.edges[index], frontier.ends[at]
    first, parked = not end.latest, end.strength <= end.parked_until
    if not (first or parked):
        withdraw(frontier, at)
    edge.weight, edge.anchor, edge.end, edge.earlier = weight, anchor, at, end.latest
    end.latest, end.scanned = index + 1, False
    if first and weight == np.floor(weight):
        _join(frontier, index, end.strength)
    elif first:
        # Few edges share a fractional weight, so looking for its group would be wasted.
        end.parked_until = end.strength
        put(frontier.heap, 2 * at + 1, _edge_bound(frontier, edge, end.strength))
    elif not parked:
        _park(frontier, at)
    else:
        key = _edge_bound(frontier, edge, end.parked_until)
        if key > frontier.heap.keys[frontier.heap.places[2 * at + 1]]:
            put(frontier.heap, 2 * at + 1, key)


@inline
def warm_end(frontier: Frontier, at: int) -> None:
    """Start loading what a change at this end will read."""
    latest = frontier.ends[at].latest - 1
    prefetch(frontier.edges, latest)
    prefetch(frontier.table.memberships, latest)
    prefetch(frontier.heap.places, 2 * at + 1)


@inline
def rescore(frontier: Frontier, at: int) -> None:
    """Take account of a change at the explored end of one of its edges."""
    if frontier.ends[at].latest:
        withdraw(frontier, at)
        _park(frontier, at)


@inline
def withdraw(frontier: Frontier, at: int) -> None:
    """Take an end's edges out of the running."""
    end = frontier.ends[at]
    if end.parked_until:
        remove(frontier.heap, 2 * at + 1)
        end.parked_until = 0
        return
    following = end.latest
    while following:
        ended = leave(frontier.table, following - 1)
        if ended:
            remove(frontier.heap, 2 * ended)
        following = frontier.edges[following - 1].earlier


@inline
def best_end(frontier: Frontier, counters: Record) -> int:
    """The discovered end of a highest-scoring edge, drawn uniformly among those edges, or -1."""
    heap, groups, sample = frontier.heap, frontier.table.groups, frontier.sample
    to_score = scale(sample.total, sample.by_variance)
    best, taken, tied, tied_edges = -math.inf, 0, 0, 0
    while heap.items[0] and heap.keys[1] * to_score >= best:
        item = int(heap.items[1])
        remove(heap, item)
        if item & 1:
            # An end that keeps coming up unchanged is cheaper to hold in groups than to scan.
            if frontier.ends[item >> 1].scanned or _best_score(frontier, item >> 1) >= best:
                _group(frontier, item >> 1)
                continue
            frontier.ends[item >> 1].scanned = True
        else:
            group = groups[item >> 1]
            score = z_score(group.n, group.a, group.b, sample.total, sample.by_variance)
            if score > best:
                best, tied = score, 0
            if score == best:
                frontier.tied[tied] = item >> 1
                tied += 1
        frontier.taken[taken] = item
        taken += 1

    sample.taken = taken
    for index in frontier.tied[:tied]:
        tied_edges += groups[index].size
    place = randint(counters, tied_edges)
    for index in frontier.tied[:tied]:
        if place < groups[index].size:
            return int(frontier.edges[member(frontier.table, index, place)].end)
        place -= groups[index].size
    return -1


@inline
def put_back(frontier: Frontier) -> None:
    """Return to the heap, under fresh bounds, what `best_end` took from it."""
    for item in frontier.taken[: frontier.sample.taken]:
        if item & 1:
            _park(frontier, item >> 1)
        else:
            _offer(frontier, item >> 1)


@helper
def _group(frontier: Frontier, at: int) -> None:
    end = frontier.ends[at]
    end.parked_until, following = 0, end.latest
    while following:
        _join(frontier, following - 1, end.strength)
        following = frontier.edges[following - 1].earlier


@inline
def _join(frontier: Frontier, index: int, strength: float) -> None:
    edge = frontier.edges[index]
    made = join(frontier.table, index, edge.weight, frontier.ends[edge.anchor].strength, strength)
    if made:
        _offer(frontier, made)


@helper
def _park(frontier: Frontier, at: int) -> None:
    end = frontier.ends[at]
    end.parked_until, following, key = 2 * end.strength, end.latest, 0.0
    while following:
        edge = frontier.edges[following - 1]
        key = max(key, _edge_bound(frontier, edge, end.parked_until))
        following = edge.earlier
    put(frontier.heap, 2 * at + 1, key)


@inline
def _offer(frontier: Frontier, index: int) -> None:
    group, sample = frontier.table.groups[index], frontier.sample
    key = bound(group.n, group.a, group.b, group.b, sample.total, sample.by_variance)
    put(frontier.heap, 2 * index, key)


@inline
def _edge_bound(frontier: Frontier, edge: Record, most: float) -> float:
    a, b = frontier.ends[edge.anchor].strength, frontier.ends[edge.end].strength
    return bound(edge.weight, a, b, most, frontier.sample.total, frontier.sample.by_variance)


@inline
def _best_score(frontier: Frontier, at: int) -> float:
    sample, end = frontier.sample, frontier.ends[at]
    best, following = -math.inf, end.latest
    while following:
        edge = frontier.edges[following - 1]
        a = frontier.ends[edge.anchor].strength
        best = max(best, z_score(edge.weight, a, end.strength, sample.total, sample.by_variance))
        following = edge.earlier
    return best
