"""Kernels that turn a trace into pairs of nodes, and pay for what a pair needs.

A pair depends only on the seed, the trace and the lists, never on what is already paid for. So a
stored crawl gives the same pairs again, and a pair's cost has no say in whether it is taken.
"""

from typing import NamedTuple

import numpy as np

from netsonde.compiled import helper, inline, int64, kernel, view
from netsonde.pages import codes
from netsonde.pages.arrays import Pages, Record, fields
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_node, stated_degree
from netsonde.pages.rng import GOLDEN, fraction, splitmix64

# Where a step's pair of nodes comes from.
PICKED = 0  # random entries of the visited node's lists, which must then be read
STEPS = 1  # the walker's last moves
FORWARD_STEPS = 2  # the same, where it never turned straight back
SCREENED_STEPS = 3  # the same, where a move had to be accepted
ENDS = 4  # the trace is a sequence of edges
EARLIER = 5  # this step's node, and one from long before
PREVIOUS = 6  # this draw, and the one before

# `wary` is set once a refused node has been met. Until then, none is paid for just to check it.
# `trusting` is for a finished crawl, which is known to have met none.
# `probes` reads a neighbour of each two-step path once it is wary, and `probes_all` from the start.
RULE = fields(
    u8="seed",
    i8="source hops stride lead done stamp",
    b1="searches probes probes_all wary trusting jumps",
)
NO_PATH = -1
NOT_YET = -2  # a page is missing
NOBODY = -3
STAYED = -4  # no pair, and perhaps because a node was refused


class Pairing(NamedTuple):
    """The state of pair sampling. Pair k belongs to the last step of the k-th stride."""

    rule: Record
    last: Array
    """By walker: its latest node and the one before, or UNKNOWN."""
    firsts: Array
    seconds: Array
    odds: Array
    """One over the chance of that path, given the step if it was picked. Zero if there is none."""
    earlier: Array
    """The step that the second node is from, where it may be any node."""
    found: Array
    """By a search, the distance. By a probe, its node or NOBODY. NO_PATH if there was none."""
    marks: Array
    queues: Array


@kernel
def draw_pairs(pages: Pages, state: Pairing, stop: int) -> None:
    rule = state.rule
    while rule.done < stop:
        pair, step = rule.done, (rule.done + 1) * rule.stride - 1
        here, last = int64(pages.trace[step]), state.last[pages.walkers[step]]
        if rule.jumps and pages.notes[step] & codes.JUMPED:
            last[:] = codes.UNKNOWN
        key = splitmix64(rule.seed + GOLDEN * np.uint64(step))
        if rule.hops == 0:
            first, second, odds = _any_pair(pages, state, step, key)
        elif rule.source == PICKED:
            first, second, odds = _picked(pages, here, rule.hops, key)
        elif rule.source == ENDS:
            first, second, odds = _by_edges(rule.hops, pages.trace[step - 1], here, last)
        else:
            first, second, odds = _by_steps(pages, rule, here, last)
        rule.wary |= first == STAYED and not rule.trusting

        if first < 0 or second < 0 or first == second:
            first, second, odds = here, here, 0.0
        else:
            for end in first, second:
                readable = _readable(pages, rule, end)
                if readable == NOT_YET:
                    return
                odds *= readable
        if odds and rule.hops == 2 and rule.wary and not rule.probes:
            tries = _tries_to_a_readable_center(pages, state, first, second, key)
            if tries == NOT_YET:
                return
            odds *= tries
        if rule.searches:
            state.found[pair] = _distance(pages, state, first, second) if odds else NO_PATH
        elif rule.probes:
            due = odds > 0 and (rule.wary or rule.probes_all)
            state.found[pair] = _probe(pages, rule, first, last[0], second, key) if due else NO_PATH
        if (rule.searches or rule.probes) and state.found[pair] == NOT_YET:
            return
        state.firsts[pair], state.seconds[pair], state.odds[pair] = first, second, odds
        last[1] = pages.trace[step - 1] if rule.source == ENDS else last[0]
        last[0] = here
        rule.done += 1


@inline
def _any_pair(pages: Pages, state: Pairing, step: int, key: np.uint64) -> tuple[int, int, float]:
    earlier = step - 1
    if state.rule.source == EARLIER:
        earlier = step // 8 + int(fraction(key) * (3 * step // 8))
    state.earlier[state.rule.done] = earlier
    if state.rule.done < state.rule.lead:
        return NOBODY, NOBODY, 0.0
    return int64(pages.trace[step]), int64(pages.trace[earlier]), 1.0


@inline
def _picked(pages: Pages, here: int, hops: int, key: np.uint64) -> tuple[int, int, float]:
    node = pages.nodes[here]
    degree = int64(node.size)
    if node.status != codes.EXPLORED or degree < hops:
        return NOBODY, NOBODY, 0.0
    entry = int(fraction(key) * degree)
    neighbor = int64(pages.slots[node.start + entry])
    if hops == 1:
        return here, neighbor, float(degree)
    other = int(fraction(splitmix64(key)) * (degree - 1))
    other += other >= entry
    return neighbor, int64(pages.slots[node.start + other]), degree * (degree - 1.0)


@inline
def _by_edges(hops: int, kept: int, here: int, last: Array) -> tuple[int, int, float]:
    if kept == here:
        return STAYED, STAYED, 0.0
    if hops == 1:
        return kept, here, 1.0
    if last[0] < 0 or last[0] == last[1]:
        return NOBODY, NOBODY, 0.0
    return last[0] + last[1] - kept, here, 1.0


@inline
def _by_steps(pages: Pages, rule: Record, here: int, last: Array) -> tuple[int, int, float]:
    before = last[0]
    if before == here:
        return STAYED, STAYED, 0.0
    if before < 0 or (rule.hops == 2 and (last[1] < 0 or last[1] == before)):
        return NOBODY, NOBODY, 0.0
    degree = float(pages.nodes[before].size)
    if rule.hops == 2:
        return last[1], here, degree - (rule.source == FORWARD_STEPS)
    if rule.source == STEPS:
        return before, here, 1.0
    stated = max(stated_degree(pages, before), 1) / max(stated_degree(pages, here), 1)
    return before, here, degree / min(stated, 1) / min(degree / pages.nodes[here].size / stated, 1)


@inline
def _readable(pages: Pages, rule: Record, node: int) -> int:
    if pages.nodes[node].status == codes.OPEN and not _read(pages, node):
        return NOT_YET
    if pages.nodes[node].status == codes.EXPLORED:
        return 1
    rule.wary = True
    return 0


@helper
def _read(pages: Pages, node: int) -> bool:
    return ensure_node(pages, node)


@view
def _entries(pages: Pages, index: int) -> Array:
    node = pages.nodes[index]
    entries: Array = pages.slots[node.start : node.start + node.size]
    return entries


@helper
def _tries_to_a_readable_center(
    pages: Pages, state: Pairing, first: int, second: int, key: np.uint64
) -> int:
    """How many of the pair's two-step paths are drawn until one passes through a readable node.

    Only such paths can be walked. On average this is all the paths over those, which corrects the
    weight without reading every common neighbour.
    """
    marks, centers, count = state.marks, state.queues, 0
    base = state.rule.stamp = state.rule.stamp + 4
    for node in _entries(pages, first):
        marks[node] = max(marks[node], base) + 1
    for node in _entries(pages, second):
        for _ in range(marks[node] - base):
            centers[count] = node
            count += 1
    for tries in range(1, 64 * count):
        key = splitmix64(key + GOLDEN)
        readable = _readable(pages, state.rule, centers[int(fraction(key) * count)])
        if readable:
            return tries if readable > 0 else NOT_YET
    return 1  # the lists disagree, so the path that was walked is not among them


@helper
def _probe(pages: Pages, rule: Record, first: int, middle: int, last: int, key: np.uint64) -> int:
    """A random entry of the three nodes' lists, which is read if it is a fourth node."""
    sizes = int64(pages.nodes[first].size) + pages.nodes[middle].size + pages.nodes[last].size
    entry = int(fraction(key) * sizes)
    for owner in first, middle, last:
        if 0 <= entry < pages.nodes[owner].size:
            node = int64(_entries(pages, owner)[entry])
        entry -= pages.nodes[owner].size
    if node in (first, middle, last):
        return NOBODY
    return NOT_YET if _readable(pages, rule, node) == NOT_YET else node


@helper
def _distance(pages: Pages, state: Pairing, first: int, second: int) -> int:
    """A search from both ends through readable nodes, a level of the smaller side at a time."""
    rule, marks, queues = state.rule, state.marks, state.queues
    ours = rule.stamp = rule.stamp + 4
    theirs, middle = ours + 1, len(queues) // 2
    marks[first], marks[second], queues[0], queues[middle] = ours, theirs, first, second
    head, tail, far_head, far_tail, distance = 0, 1, middle, middle + 1, 1
    while head < tail:
        if far_tail - far_head < tail - head:
            head, tail, far_head, far_tail = far_head, far_tail, head, tail
            ours, theirs = theirs, ours
        level, head = queues[head:tail], tail
        for node in level:
            readable = _readable(pages, rule, node)
            if readable == NOT_YET:
                return NOT_YET
            if not readable:
                continue
            for neighbor in _entries(pages, node):
                mark = marks[neighbor]
                if mark == theirs:
                    readable = _readable(pages, rule, neighbor) if rule.wary else 1
                    if readable:
                        return distance if readable > 0 else NOT_YET
                else:
                    marks[neighbor], queues[tail] = ours, neighbor
                    tail += mark != ours
        distance += 1
    return NO_PATH
