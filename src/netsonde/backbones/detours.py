"""The metric and ultrametric backbones (Simas, Correia and Rocha 2021).

They keep the links that no detour beats. A path is as long as the sum of its links, or for the
ultrametric one as its longest link.
"""

from typing import NamedTuple

import numpy as np

from netsonde.backbones.edges import Array, Edges, Scored, ScoredGraph
from netsonde.backbones.forest import spanning_forest
from netsonde.backbones.paths import TIED, WeightedLists, lists_of
from netsonde.compiled import helper, kernel
from netsonde.heap import Heap, clear, empty_heap, put, remove

_LINKS_A_CALL = 2048  # between which Ctrl-C gets through
_LABEL = np.dtype([("distance", "f8"), ("link", "i8")])


class _Side(NamedTuple):
    lists: WeightedLists
    labels: Array
    """By node: its distance, if `link` is the one being judged."""
    heap: Heap
    """Keyed by negated distance."""


def metric(network: ScoredGraph) -> Scored:
    """The metric backbone, scored by the distance between an edge's ends over its length."""
    return Scored(_judged(network, by_longest=False), least_score=lambda: 1)


def ultrametric(network: ScoredGraph) -> Scored:
    """The ultrametric backbone.

    The score is 1 or 0. Without direction, it is the union of the maximum spanning forests.
    """
    scores = (
        _judged(network, by_longest=True) if network.directed else spanning_forest(network).scores
    )
    return Scored(scores, least_score=lambda: 1)


def _judged(network: ScoredGraph, by_longest: bool) -> Array:
    forward = lists_of(network)
    ahead, behind = (
        _Side(lists, np.full(network.count, -1, _LABEL), empty_heap(network.count))
        for lists in (forward, lists_of(network, backward=True) if network.directed else forward)
    )
    scores = network.new_scores()
    for first in range(0, len(scores), _LINKS_A_CALL):
        _judge(network.links, ahead, behind, by_longest, first, scores)
    return scores


@kernel
def _judge(
    links: Edges, ahead: _Side, behind: _Side, by_longest: bool, first: int, scores: Array
) -> None:
    for link in range(first, min(first + _LINKS_A_CALL, len(scores))):
        length = 1 / links.weights[link]
        shortest = _shortest(
            ahead, behind, links.sources[link], links.targets[link], link, length, by_longest
        )
        scores[link] = 1.0 if length <= shortest * TIED else shortest / length


@helper
def _shortest(
    ours: _Side, theirs: _Side, source: int, target: int, link: int, length: float, by_longest: bool
) -> float:
    """A search from both ends for anything shorter than the link. By longest, any such gives 0."""
    for side, node in (ours, source), (theirs, target):
        side.labels[node].distance, side.labels[node].link = 0, link
        clear(side.heap)
        put(side.heap, node, 0.0)
    best, work, their_work = length, 0, 0
    while ours.heap.items[0] and theirs.heap.items[0]:
        if not by_longest and -ours.heap.keys[1] - theirs.heap.keys[1] >= best:
            break
        if work + _degree(ours) > their_work + _degree(theirs):
            ours, theirs, work, their_work = theirs, ours, their_work, work
        distance, node, lists = -ours.heap.keys[1], ours.heap.items[1], ours.lists
        remove(ours.heap, node)
        work += lists.offsets[node + 1] - lists.offsets[node]
        for entry in range(lists.offsets[node], lists.offsets[node + 1]):
            step = lists.lengths[entry]
            if step >= (length if by_longest else best - distance):
                break
            further, neighbor = distance + (1 if by_longest else step), lists.neighbors[entry]
            label, other = ours.labels[neighbor], theirs.labels[neighbor]
            if other.link == link:
                if by_longest:
                    return 0.0
                best = min(best, further + other.distance)
            useful = by_longest or further - theirs.heap.keys[1] < best
            if useful and (label.link != link or further < label.distance):
                label.distance, label.link = further, link
                put(ours.heap, neighbor, -further)
    return best


@helper
def _degree(side: _Side) -> int:
    node = side.heap.items[1]
    return int(side.lists.offsets[node + 1] - side.lists.offsets[node])
