"""Neighbour reservoir sampling (Coscia, section 2).

The published method accepts its i-th proposal with probability size / i. A rejection changes
nothing and costs no call, so this goes straight to the next accepted proposal: the same swaps,
without the wait that kept the method out of Coscia's experiments.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from netsonde import checks
from netsonde.compiled import helper, inline, kernel
from netsonde.graph.core import Graph
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_step
from netsonde.pages.rng import randint
from netsonde.sources.base import Source
from netsonde.strategies.sum_tree import draw, empty_sum_tree, set_weight
from netsonde.strategies.walking import (
    Walk,
    aim_at_random,
    arrive,
    more_to_find,
    pass_turn,
    walkers_at,
)

MAX_SIZE = 20_000  # the table of links then takes 50 MB
_WALK = fields(i8="turn filled")


class _Reservoir(NamedTuple):
    members: Array
    """By place. The last place is for a candidate."""
    links: Array
    """By place: the places of its neighbours, as bits."""
    reached: Array
    queue: Array


class _State(NamedTuple):
    walk: Record
    walkers: Array
    reservoir: _Reservoir
    tree: Array
    """The members' degrees."""
    place_of: Array
    """By node: its place plus one, or zero."""


@kernel
def _sample(pages: Pages, state: _State) -> None:
    walk, walkers, reservoir, tree, place_of = state
    size = len(reservoir.members) - 1
    while ensure_step(pages, walkers[walk.turn].target):
        walker = walkers[walk.turn]
        arrive(pages, walker, walk.turn)
        node = walker.position
        if not place_of[node] and walk.filled < size:
            _admit(pages, state, node, walk.filled)
            walk.filled += 1
        elif not place_of[node]:
            leaving = randint(pages.counters, size)
            _admit(pages, state, node, size)
            connected = _replaces(reservoir, leaving)
            _evict(state, size)
            if connected:
                _evict(state, leaving)
                _admit(pages, state, node, leaving)
        if not more_to_find(pages):
            return
        # A member in proportion to its degree, then a neighbour: a uniform edge of the reservoir.
        if walk.filled == size:
            walker.position = reservoir.members[draw(pages.counters, tree)]
        aim_at_random(pages, walker)
        pass_turn(walk, walkers)


@inline
def _admit(pages: Pages, state: _State, index: int, place: int) -> None:
    node, reservoir = pages.nodes[index], state.reservoir
    for neighbor in pages.slots[node.start : node.start + node.size]:
        other = state.place_of[neighbor]
        if other:
            reservoir.links[place, (other - 1) >> 5] |= 1 << ((other - 1) & 31)
            reservoir.links[other - 1, place >> 5] |= 1 << (place & 31)
    reservoir.members[place], state.place_of[index] = index, place + 1
    if place < len(reservoir.members) - 1:
        set_weight(state.tree, place, node.size)


@inline
def _evict(state: _State, place: int) -> None:
    links = state.reservoir.links
    state.place_of[state.reservoir.members[place]] = 0
    for word in range(links.shape[1]):
        while links[place, word]:
            other = 32 * word + _lowest_bit(links[place, word])
            links[other, place >> 5] &= ~(1 << (place & 31))
            links[place, word] &= links[place, word] - 1


@helper
def _replaces(reservoir: _Reservoir, leaving: int) -> bool:
    """Whether the candidate would hold together all that the leaving member does."""
    _, links, reached, queue = reservoir
    for word in range(len(reached)):
        reached[word] = 0
    candidate = len(links) - 1
    for place in candidate, leaving:
        reached[place >> 5] |= 1 << (place & 31)
    queue[0], head, tail = candidate, 0, 1
    while head < tail:
        missing = neighbors = np.int64(0)
        for word in range(len(reached)):
            fresh = np.int64(links[queue[head], word] & ~reached[word])
            reached[word] |= fresh
            missing |= np.int64(links[leaving, word] & ~reached[word])
            neighbors |= np.int64(links[leaving, word])
            while fresh:
                queue[tail] = 32 * word + _lowest_bit(int(fresh))
                fresh &= fresh - 1
                tail += 1
        if not missing:
            return bool(neighbors)  # or else the only member from some start would be lost
        head += 1
    return False


@inline
def _lowest_bit(word: int) -> int:
    return math.frexp(float(word & -word))[1] - 1


@dataclass
class NeighborReservoir(Walk):
    """Walks to `size` nodes, then swaps members for neighbours while keeping them connected."""

    size: int | None = None
    """By default 100, or half of a smaller budget."""

    selects_by_state = True
    kernel = staticmethod(_sample)

    def prepare(self, source: Source, budget: Budget) -> None:
        if self.size is None:
            self.size = max(min(200, budget.max_explored, budget.max_calls(source.api)) // 2, 1)
        self.size = checks.whole_number("size", self.size, 1, MAX_SIZE)

    def state(self, starts: Array, capacity: Capacity) -> _State:
        places = max(self.size or 0, len(starts)) + 1
        words = (places + 31) // 32
        reservoir = _Reservoir(
            members=np.zeros(places, np.int64),
            links=np.zeros((places, words), np.uint32),
            reached=np.zeros(words, np.uint32),
            queue=np.zeros(places, np.int64),
        )
        place_of = np.zeros(capacity.nodes, np.int32)
        return _State(
            record(_WALK), walkers_at(starts), reservoir, empty_sum_tree(places - 1), place_of
        )

    def origins(self, state: Any) -> Array:
        members = state.reservoir.members[:-1]
        full = state.walk["filled"] == len(members)
        return np.append(super().origins(state), members if full else members[:0])

    def selection(self, seen: Graph, pages: Pages, state: Any) -> Graph:
        members = np.zeros(seen.num_nodes, bool)
        if state is not None:
            members[state.reservoir.members[: state.walk["filled"]]] = True
        return seen.subgraph(members, np.ones(seen.num_edges, bool))
