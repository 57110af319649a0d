"""The weights of a `frugal` crawl, which sees more nodes than it visits.

An edge can be seen from either end, and counts for each end one over that end's degree. The two
ways to see it share its weight in proportion to how often each happens.

What an old acquaintance adds is not left to chance: the weight that falls on nodes seen long before
is pooled, and shared out evenly among all of those. That has the same expectation.
"""

from typing import NamedTuple

import numpy as np

from netsonde.compiled import inline, kernel, wide
from netsonde.crawl.visits import Visits
from netsonde.pages import codes
from netsonde.pages.arrays import Pages, Record, fields, record
from netsonde.pages.supply import Array
from netsonde.strategies.frugal.lengths import (
    COUNTS,
    ENTRY,
    TRUST_SHIFT,
    WHOLE,
    appeal,
    length_of,
    side_length,
    slot_of,
    split,
    window,
)
from netsonde.strategies.frugal.walk import OLD_SHARE

_TALLY = fields(f8="pooled old_share", i8="batch listed acquainted old most_trust")
_SEEN = fields(f8="weight", i8="length", u4="rank")
_LISTED_AT_ONCE = 1 << 18


class Sightings(NamedTuple):
    batches: Array
    nodes: Array
    weights: Array
    acquaintances: Array
    """Every node that has weight, in the order it was first seen."""
    pooled_from: Array
    """For the first so many of those: the first batch in which each shares the pooled weight."""
    pooled: Array
    """By batch: what each of them gets."""

    def shared_out(self, count: int) -> tuple[Array, Array, Array]:
        """Nodes, weights and batches, in that many longer batches and with nothing pooled."""
        longer = np.arange(len(self.pooled)) * count // len(self.pooled)
        old = self.acquaintances[: len(self.pooled_from)]
        parts = [(self.nodes, self.weights, longer[self.batches])]
        for batch in range(count):
            from_each_on = (self.pooled * (longer == batch))[::-1].cumsum()[::-1]
            parts.append((old, from_each_on[self.pooled_from], np.full(len(old), batch)))
        nodes, weights, batches = map(np.concatenate, zip(*parts, strict=True))
        return nodes, weights, batches


class _Work(NamedTuple):
    tally: Record
    seen: Array
    acquaintances: Array
    volumes: Array
    known_by: Array
    """By batch: how many acquaintances there were at its start."""
    pooled: Array
    batches: Array
    nodes: Array
    weights: Array


def sightings(
    pages: Pages, visits: Visits, habits: Record, neighbors: bool, old_share: float = OLD_SHARE
) -> Sightings:
    """Without `neighbors`, only the nodes that were tried or visited have weight."""
    count, batches = int(pages.meter["nodes"]), len(visits.sizes)
    room = _LISTED_AT_ONCE + count
    # Steps that believed what soon proved wrong are left out. A late doubt is of a rare fault.
    middle = visits.first + visits.count // 2
    most_trust = pages.walkers[middle] >> TRUST_SHIFT & 3 if visits.count else WHOLE
    work = _Work(
        record(_TALLY, old_share=old_share, most_trust=most_trust),
        np.zeros(count, _SEEN),
        np.empty(count, np.uint32),
        np.zeros(count + 1),
        np.zeros(batches, np.int64),
        np.zeros(batches),
        np.empty(room, np.uint8),
        np.empty(room, np.uint32),
        np.empty(room),
    )
    parts = []
    while work.tally["batch"] < batches:
        _weigh(pages, habits, visits.bounds + visits.first, neighbors, work)
        parts.append([column[: work.tally["listed"]].copy() for column in work[-3:]])
    old = work.known_by[(old_share * np.arange(batches)).astype(int)]
    pooled_from = np.arange(batches, dtype=np.uint8).repeat(np.diff(old, prepend=0))
    in_batch, nodes, weights = map(np.concatenate, zip(*parts, strict=True))
    acquaintances = work.acquaintances[: work.tally["acquainted"]]
    return Sightings(in_batch, nodes, weights, acquaintances, pooled_from, work.pooled)


@kernel
def _weigh(pages: Pages, habits: Record, bounds: Array, neighbors: bool, work: _Work) -> None:
    tally = work.tally
    tally.listed = 0
    while tally.batch < len(work.pooled) and tally.listed < _LISTED_AT_ONCE:
        batch, first_listed = tally.batch, tally.listed
        work.known_by[batch] = tally.acquainted
        tally.old, tally.pooled = work.known_by[int(tally.old_share * batch)], 0
        for step in range(max(bounds[batch], 1), bounds[batch + 1]):
            # The mark of a jump lies above any trust, so this leaves jumps out too.
            if pages.walkers[step] >> TRUST_SHIFT <= tally.most_trust:
                _weigh_step(pages, habits, step, neighbors, work)
        for place in range(first_listed, tally.listed):
            seen = work.seen[work.nodes[place]]
            work.batches[place], work.weights[place] = batch, seen.weight / seen.length
            seen.weight = 0
        work.pooled[batch] = tally.pooled / work.volumes[tally.old] if tally.old else 0
        tally.batch += 1


@inline
def _weigh_step(pages: Pages, habits: Record, step: int, neighbors: bool, work: _Work) -> None:
    here, note = wide(pages.trace[step - 1]), wide(pages.walkers[step])
    trust, length = note >> TRUST_SHIFT, length_of(pages, here, COUNTS)
    ours = appeal(pages, habits, length, trust)
    if not ours:
        return
    if trust == WHOLE:
        _credit(work, here, length, 1 / ours)
        return
    side, place = split(pages, here, note & ENTRY, trust)
    first, stop, width = place, place + 1, habits.width
    if trust != COUNTS or not width:
        # The one neighbour that was tried had to be read for its length, so all is known of it.
        neighbors, width = True, 1
    elif neighbors:
        first, stop = window(pages, habits, place, side_length(pages, here, side, trust))
        for other in range(first, stop):
            slot = slot_of(pages, here, side, other)
            # The last few steps may still have been waiting for their look-up.
            if slot < 0 or _awaits_lookup(pages, pages.slots[slot], habits):
                return
    for other in range(first, stop):
        slot = slot_of(pages, here, side, other)
        there = wide(pages.slots[slot]) if slot >= 0 else here
        its_length = max(length_of(pages, there, COUNTS), 0) if slot >= 0 else 0
        theirs = appeal(pages, habits, its_length, trust)
        share = 1.0
        if neighbors:
            rate = ours * min(length, width)
            share = rate / (rate + theirs * min(its_length, width))
        weight = share / (ours * (stop - first))
        _credit(work, here, length, weight)
        if its_length and (neighbors or not theirs):
            _credit(work, there, its_length, weight)


@inline
def _awaits_lookup(pages: Pages, index: int, habits: Record) -> bool:
    node = pages.nodes[index]
    told = node.known & (codes.COUNTED | codes.LOOKED_UP) or node.status != codes.OPEN
    return bool(habits.looks_up and not told)


@inline
def _credit(work: _Work, node: int, length: int, weight: float) -> None:
    """A weight on one of the node's entries."""
    tally, seen = work.tally, work.seen[node]
    if not seen.rank:
        work.acquaintances[tally.acquainted] = node
        work.volumes[tally.acquainted + 1] = work.volumes[tally.acquainted] + length
        tally.acquainted += 1
        seen.rank, seen.length = tally.acquainted, length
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
    meter = pages.meter
    for node in range(len(lengths)):
        member = length_of(pages, node, COUNTS) > 0
        for side in range(meter.first_side, meter.last_side + 1):
            lengths[node, side] = (
                side_length(pages, node, side, COUNTS) if member else codes.UNKNOWN
            )
