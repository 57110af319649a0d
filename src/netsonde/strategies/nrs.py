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
from netsonde.pages.arrays import Pages, Record, Room, fields, record
from netsonde.pages.budget import Budget
from netsonde.pages.chance import below
from netsonde.pages.need import need_step
from netsonde.pages.supply import Array
from netsonde.sources.base import Source
from netsonde.strategies.urn import draw, empty_urn, set_weight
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
    """By seat. The last seat is for a candidate."""
    links: Array
    """By seat: the seats of its neighbours, as bits."""
    reached: Array
    queue: Array


class _State(NamedTuple):
    walk: Record
    walkers: Array
    reservoir: _Reservoir
    urn: Array
    """The members' degrees."""
    seat_of: Array
    """By node: its seat plus one, or zero."""


@kernel
def _sample(pages: Pages, state: _State) -> None:
    walk, walkers, reservoir, urn, seat_of = state
    size = len(reservoir.members) - 1
    while need_step(pages, walkers[walk.turn].target):
        walker = walkers[walk.turn]
        arrive(pages, walker, walk.turn)
        node = walker.position
        if not seat_of[node] and walk.filled < size:
            _seat(pages, state, node, walk.filled)
            walk.filled += 1
        elif not seat_of[node]:
            leaving = below(pages.meter, size)
            _seat(pages, state, node, size)
            connected = _replaces(reservoir, leaving)
            _unseat(state, size)
            if connected:
                _unseat(state, leaving)
                _seat(pages, state, node, leaving)
        if not more_to_find(pages):
            return
        # A member in proportion to its degree, then a neighbour: a uniform edge of the reservoir.
        if walk.filled == size:
            walker.position = reservoir.members[draw(pages.meter, urn)]
        aim_at_random(pages, walker)
        pass_turn(walk, walkers)


@inline
def _seat(pages: Pages, state: _State, index: int, seat: int) -> None:
    node, reservoir = pages.nodes[index], state.reservoir
    for neighbor in pages.slots[node.start : node.start + node.size]:
        other = state.seat_of[neighbor]
        if other:
            reservoir.links[seat, (other - 1) >> 5] |= 1 << ((other - 1) & 31)
            reservoir.links[other - 1, seat >> 5] |= 1 << (seat & 31)
    reservoir.members[seat], state.seat_of[index] = index, seat + 1
    if seat < len(reservoir.members) - 1:
        set_weight(state.urn, seat, node.size)


@inline
def _unseat(state: _State, seat: int) -> None:
    links = state.reservoir.links
    state.seat_of[state.reservoir.members[seat]] = 0
    for word in range(links.shape[1]):
        while links[seat, word]:
            other = 32 * word + _lowest_bit(links[seat, word])
            links[other, seat >> 5] &= ~(1 << (seat & 31))
            links[seat, word] &= links[seat, word] - 1


@helper
def _replaces(reservoir: _Reservoir, leaving: int) -> bool:
    """Whether the candidate would hold together all that the leaving member does."""
    _, links, reached, queue = reservoir
    for word in range(len(reached)):
        reached[word] = 0
    candidate = len(links) - 1
    for seat in candidate, leaving:
        reached[seat >> 5] |= 1 << (seat & 31)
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

    def state(self, starts: Array, room: Room) -> _State:
        seats = max(self.size or 0, len(starts)) + 1
        words = (seats + 31) // 32
        reservoir = _Reservoir(
            members=np.zeros(seats, np.int64),
            links=np.zeros((seats, words), np.uint32),
            reached=np.zeros(words, np.uint32),
            queue=np.zeros(seats, np.int64),
        )
        seat_of = np.zeros(room.nodes, np.int32)
        return _State(record(_WALK), walkers_at(starts), reservoir, empty_urn(seats - 1), seat_of)

    def origins(self, state: Any) -> Array:
        members = state.reservoir.members[:-1]
        full = state.walk["filled"] == len(members)
        return np.append(super().origins(state), members if full else members[:0])

    def selection(self, seen: Graph, pages: Pages, state: Any) -> Graph:
        members = np.zeros(seen.num_nodes, bool)
        if state is not None:
            members[state.reservoir.members[: state.walk["filled"]]] = True
        return seen.subgraph(members, np.ones(seen.num_edges, bool))
