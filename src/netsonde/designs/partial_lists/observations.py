"""Inverse-probability weights of the nodes that a walk visited, or saw on its pages.

An edge can be seen from either end, and counts for each end one over that end's degree. The two
ways to see it share its weight in proportion to how often each happens.

The weight that falls on nodes seen long before is pooled, and shared out evenly among all of those
(Rao-Blackwellization). That has the same expectation, and no variance.
"""

from typing import NamedTuple

import numpy as np

from netsonde.compiled import helper, inline, int64, kernel
from netsonde.designs.partial_lists.lengths import (
    COUNTS,
    ENTRY,
    OLD_SHARE,
    SOURCE_SHIFT,
    WHOLE,
    acceptance_weight,
    length_of,
    pages_count,
    side_length,
    slot_of,
    split,
    width_of,
    window,
)
from netsonde.designs.partial_lists.strata import PostStrata, empty_strata, stratum_of
from netsonde.designs.visits import Visits
from netsonde.pages import codes
from netsonde.pages.arrays import Pages, Record, fields, record
from netsonde.pages.buffer import Array

# `unprofiled` is whether a node that was read counts as seen, even if its profile was not.
_TALLY = fields(
    f8="pooled old_share",
    i8="batch listed seen_count old cheapest_source barred edges",
    b1="unprofiled",
)
_SEEN = fields(f8="weight", i8="length", u4="rank", u1="stratum")
_EDGE = fields(f8="weight", u4="source target", u1="batch")
_LISTED_AT_ONCE = 1 << 18


class NeighborObservations(NamedTuple):
    batches: Array
    nodes: Array
    weights: Array
    strata: Array
    post_strata: PostStrata
    edges: Array
    """If they were asked for: the edges seen, each with its weight and batch."""
    seen_nodes: Array
    """Every node that has weight, in the order it was first seen."""
    pooled_from: Array
    """For the first so many of those: the first batch in which each shares the pooled weight."""
    pooled: Array
    """By batch: what each of them gets."""

    def shared_out(self, count: int) -> tuple[Array, Array, Array]:
        """Nodes, weights and batches, in that many longer batches and with nothing pooled."""
        longer = np.arange(len(self.pooled)) * count // len(self.pooled)
        old = self.seen_nodes[: len(self.pooled_from)]
        parts = [(self.nodes, self.weights, longer[self.batches])]
        for batch in range(count):
            from_each_on = (self.pooled * (longer == batch))[::-1].cumsum()[::-1]
            parts.append((old, from_each_on[self.pooled_from], np.full(len(old), batch)))
        nodes, weights, batches = map(np.concatenate, zip(*parts, strict=True))
        return nodes, weights, batches


class _Work(NamedTuple):
    tally: Record
    seen: Array
    seen_nodes: Array
    volumes: Array
    known_by: Array
    """By batch: how many seen nodes there were at its start."""
    pooled: Array
    post_strata: PostStrata
    edges: Array
    batches: Array
    nodes: Array
    weights: Array
    strata: Array


def observe(
    pages: Pages,
    visits: Visits,
    capabilities: Record,
    neighbors: bool,
    edges: bool = False,
    profiled: bool = False,
    old_share: float = OLD_SHARE,
) -> NeighborObservations:
    """The inverse-probability weights of the nodes and edges that a walk saw.

    Without `neighbors`, only the nodes that were tried or visited have weight.

    With `profiled`, neighbours count only once their whole profiles have been looked up.
    """
    work = _work(pages, visits, old_share, profiled, 0)
    listed = _weighed(pages, visits, capabilities, neighbors, work)
    if edges:
        work = _work(pages, visits, old_share, profiled, int(work.tally["edges"]))
        listed = _weighed(pages, visits, capabilities, neighbors, work)
    batches, nodes, weights, strata = listed
    old = work.known_by[(old_share * np.arange(len(work.pooled))).astype(int)]
    return NeighborObservations(
        batches,
        nodes,
        weights * work.post_strata.factors[strata],
        strata,
        work.post_strata,
        work.edges,
        work.seen_nodes[: work.tally["seen_count"]],
        np.arange(len(old), dtype=np.uint8).repeat(np.diff(old, prepend=0)),
        work.pooled,
    )


def cheapest_source(pages: Pages, visits: Visits) -> int:
    """The most that a step may have believed, and still count.

    Steps that believed what soon proved wrong are left out. A late doubt is of a rare fault.
    """
    middle = visits.first + visits.count // 2
    return int(pages.notes[middle] >> SOURCE_SHIFT & 3) if visits.count else WHOLE


def _work(pages: Pages, visits: Visits, old_share: float, profiled: bool, edges: int) -> _Work:
    count, batches = int(pages.counters["nodes"]), len(visits.sizes)
    room = _LISTED_AT_ONCE + count
    rules = {"cheapest_source": cheapest_source(pages, visits), "unprofiled": not profiled}
    return _Work(
        record(_TALLY, old_share=old_share, barred=codes.UNKNOWN, **rules),
        np.zeros(count, _SEEN),
        np.empty(count, np.uint32),
        np.zeros(count + 1),
        np.zeros(batches, np.int64),
        np.zeros(batches),
        empty_strata(pages, batches),
        np.empty(edges, _EDGE),
        *(np.empty(room, kind) for kind in (np.uint8, np.uint32, np.float64, np.uint8)),
    )


def _weighed(
    pages: Pages, visits: Visits, capabilities: Record, neighbors: bool, work: _Work
) -> list[Array]:
    parts = []
    while work.tally["batch"] < len(work.pooled):
        _weigh(pages, capabilities, visits.bounds + visits.first, neighbors, work)
        parts.append([column[: work.tally["listed"]].copy() for column in work[-4:]])
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


@kernel
def _weigh(pages: Pages, capabilities: Record, bounds: Array, neighbors: bool, work: _Work) -> None:
    tally = work.tally
    tally.listed = 0
    while tally.batch < len(work.pooled) and tally.listed < _LISTED_AT_ONCE:
        batch, first_listed = tally.batch, tally.listed
        work.known_by[batch] = tally.seen_count
        tally.old, tally.pooled = work.known_by[int(tally.old_share * batch)], 0
        for step in range(max(bounds[batch], 1), bounds[batch + 1]):
            # The mark of a jump lies above any degree source, so jumps are left out too.
            if pages.notes[step] >> SOURCE_SHIFT <= tally.cheapest_source:
                _weigh_step(pages, capabilities, step, neighbors, work)
            else:
                tally.barred = codes.UNKNOWN
        for place in range(first_listed, tally.listed):
            seen = work.seen[work.nodes[place]]
            work.batches[place], work.weights[place] = batch, seen.weight / seen.length
            work.strata[place], seen.weight = seen.stratum, 0
        work.pooled[batch] = tally.pooled / work.volumes[tally.old] if tally.old else 0
        tally.batch += 1


@inline
def _weigh_step(
    pages: Pages, capabilities: Record, step: int, neighbors: bool, work: _Work
) -> None:
    here, note = int64(pages.trace[step - 1]), int64(pages.notes[step])
    degree_source, length = note >> SOURCE_SHIFT, length_of(pages, here, COUNTS)
    ours = acceptance_weight(pages, capabilities, here, length, degree_source)
    if not ours:
        return
    side, place = split(pages, here, note & ENTRY, degree_source)
    first, stop = window(
        pages,
        width_of(capabilities, degree_source),
        place,
        side_length(pages, here, side, degree_source),
    )
    slot, width = slot_of(pages, here, side, place), capabilities.width * (degree_source == COUNTS)
    # A short page that came to light later may have shifted the places, but not the trace.
    moved = pages.trace[step] != here
    target = int64(pages.trace[step] if moved or slot < 0 else pages.slots[slot])
    if not width and target != work.tally.barred:
        _compare(pages, capabilities, degree_source, here, side, first, stop, target, work)
    work.tally.barred = here if moved else target

    if degree_source == WHOLE or (width and not neighbors):
        _credit(work, here, length, 1 / ours)
        its_length = max(length_of(pages, target, degree_source), 0) * (target != here)
        theirs = acceptance_weight(pages, capabilities, target, its_length, degree_source)
        if moved:
            _add_edge(work, here, target, side, 0.5 / min(ours, theirs))
        elif its_length and not theirs:  # a leaf, which is never visited
            _credit(work, target, its_length, 1 / ours)
            _add_edge(work, here, target, side, 1 / ours)
        return
    if not width:
        # The one neighbour that was tried had to be read for its length, so all is known of it.
        first, stop = place, place + 1
    elif not _all_told(pages, capabilities, work.tally, here, side, first, stop, degree_source):
        return
    for other in range(first, stop):
        there = int64(pages.slots[slot_of(pages, here, side, other)]) if width else target
        its_length = max(length_of(pages, there, degree_source), 0) * (there != here)
        rate = ours * min(length, max(width, 1))
        its_rate = acceptance_weight(pages, capabilities, there, its_length, degree_source) * min(
            its_length, max(width, 1)
        )
        weight = rate / (rate + its_rate) / (ours * (stop - first))
        _credit(work, here, length, weight)
        if its_length:
            _credit(work, there, its_length, weight)
            _add_edge(work, here, there, side, weight)


@helper
def _compare(
    pages: Pages,
    capabilities: Record,
    degree_source: int,
    here: int,
    side: int,
    first: int,
    stop: int,
    target: int,
    work: _Work,
) -> None:
    """Count a step's candidates and its draw by stratum, for post-stratification.

    The target was any entry of its window but the barred one. Pooled nodes have no stratum.
    """
    by_counts, post_strata, tally = pages_count(capabilities), work.post_strata, work.tally
    if not _all_told(pages, capabilities, tally, here, side, first, stop, degree_source):
        return
    choices = 0
    for place in range(first, stop):
        choices += pages.slots[slot_of(pages, here, side, place)] != tally.barred
    for place in range(first, stop):
        node = pages.slots[slot_of(pages, here, side, place)]
        if node != tally.barred and not 0 < work.seen[node].rank <= tally.old:
            stratum = stratum_of(pages, post_strata, here, node, by_counts)
            post_strata.offered[stratum, tally.batch] += 1 / choices
            if node == target:
                post_strata.drawn[stratum, tally.batch] += 1
                work.seen[node].stratum = stratum


@helper
def _all_told(
    pages: Pages,
    capabilities: Record,
    tally: Record,
    here: int,
    side: int,
    first: int,
    stop: int,
    degree_source: int,
) -> bool:
    """The last few steps may still have been waiting for their look-up."""
    for place in range(first, stop):
        slot = slot_of(pages, here, side, place)
        if slot < 0:
            return False
        node = pages.nodes[pages.slots[slot]]
        read = node.status == codes.EXPLORED and (tally.unprofiled or node.known & codes.PROFILED)
        told = (
            node.known & (codes.COUNTED | codes.LOOKED_UP) or read or node.status > codes.EXPLORED
        )
        if capabilities.looks_up and degree_source == COUNTS and not told:
            return False
    return True


@inline
def _add_edge(work: _Work, here: int, there: int, side: int, weight: float) -> None:
    """Record an observed edge.

    A first pass only counts them.
    """
    if work.tally.edges < len(work.edges):
        edge = work.edges[work.tally.edges]
        edge.source, edge.target = (there, here) if side else (here, there)
        edge.weight, edge.batch = weight, work.tally.batch
    work.tally.edges += 1


@inline
def _credit(work: _Work, node: int, length: int, weight: float) -> None:
    """Add a weight to one of the node's entries."""
    tally, seen = work.tally, work.seen[node]
    if not seen.rank:
        work.seen_nodes[tally.seen_count] = node
        work.volumes[tally.seen_count + 1] = work.volumes[tally.seen_count] + length
        tally.seen_count += 1
        seen.rank, seen.length = tally.seen_count, length
    if seen.rank <= tally.old:
        tally.pooled += weight
        return
    if not seen.weight:
        work.nodes[tally.listed] = node
        tally.listed += 1
    seen.weight += weight


@kernel
def find_lengths(pages: Pages, lengths: Array) -> None:
    """By node and side: each list's length as the walk took it, or UNKNOWN for no member."""
    counters = pages.counters
    for node in range(len(lengths)):
        member = length_of(pages, node, COUNTS) > 0
        for side in range(counters.first_side, counters.last_side + 1):
            lengths[node, side] = (
                side_length(pages, node, side, COUNTS) if member else codes.UNKNOWN
            )
