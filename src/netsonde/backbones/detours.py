"""The metric and ultrametric backbones (Simas, Correia and Rocha 2021).

They keep the links that no detour beats. A path is as long as the sum of its links, or for the
ultrametric one as its longest link.
"""

from typing import NamedTuple

import numpy as np

from netsonde.backbones.edges import Array, Edges, Scored, ScoredGraph
from netsonde.backbones.forest import spanning_forest
from netsonde.backbones.paths import QUEUED, TIED, WeightedLists, drop_first, lists_of, push
from netsonde.compiled import helper, kernel

_LINKS_A_CALL = 2048  # between which Ctrl-C gets through
_LABEL = np.dtype([("distance", "f8"), ("link", "i8")])


class _Side(NamedTuple):
    lists: WeightedLists
    labels: Array
    """By node: its distance, if `link` is the one being judged."""
    heap: Array


def metric(network: ScoredGraph) -> Scored:
    """The score is the distance between a link's ends over its length."""
    return Scored(_judged(network, by_longest=False), least_score=lambda: 1)


def ultrametric(network: ScoredGraph) -> Scored:
    """The score is 1 or 0. Without direction, it is the union of the maximum spanning forests."""
    scores = (
        _judged(network, by_longest=True) if network.directed else spanning_forest(network).scores
    )
    return Scored(scores, least_score=lambda: 1)


def _judged(network: ScoredGraph, by_longest: bool) -> Array:
    forward = lists_of(network)
    ahead, behind = (
        _Side(lists, np.full(network.count, -1, _LABEL), np.empty(len(lists.links) + 2, QUEUED))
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
        push(side.heap, 0, 0.0, node)
    best, size, their_size, work, their_work = length, 1, 1, 0, 0
    while size and their_size and (by_longest or ours.heap[0].key + theirs.heap[0].key < best):
        if work + _degree(ours) > their_work + _degree(theirs):
            ours, theirs, size, their_size = theirs, ours, their_size, size
            work, their_work = their_work, work
        distance, node, lists = ours.heap[0].key, ours.heap[0].node, ours.lists
        size = drop_first(ours.heap, size)
        if distance > ours.labels[node].distance:
            continue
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
            useful = by_longest or further + theirs.heap[0].key < best
            if useful and (label.link != link or further < label.distance):
                label.distance, label.link = further, link
                size = push(ours.heap, size, further, neighbor)
    return best


@helper
def _degree(side: _Side) -> int:
    node = side.heap[0].node
    return int(side.lists.offsets[node + 1] - side.lists.offsets[node])
