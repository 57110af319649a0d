"""Diffusion (Rozemberczki and Sarkar 2018): a random member invites a random neighbour.

Late in a diffusion nearly every such draw hits a member. So each entry of a list of length d is
tried just once, after an exponential wait of mean d, which gives the same order of joining.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from netsonde.compiled import inline, int64, kernel
from netsonde.graph.core import Graph
from netsonde.heap import Heap, empty_heap, put, remove
from netsonde.pages import codes
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_step
from netsonde.pages.rng import randint, uniform
from netsonde.strategies.base import Compiled
from netsonde.strategies.links import edge_rows, noted_links, on_rows, visit_linked, visited

_SPREAD = fields(f8="clock", i8="starts host guest")
_MEMBER = fields(i4="untried", b1="joined")


class _State(NamedTuple):
    spread: Record
    members: Array
    turns: Heap
    """The members with untried entries, by the negated time of their next try."""
    shifts: Array
    """By slot: how far off the entry is that a shuffle has put there."""


@kernel
def _diffuse(pages: Pages, state: _State) -> None:
    spread = state.spread
    while ensure_step(pages, spread.guest):
        visit_linked(pages, spread.guest, spread.host, True)
        state.members[spread.guest].joined = True
        state.members[spread.guest].untried = pages.nodes[spread.guest].size
        _schedule(pages, state, spread.guest)
        if pages.counters.steps < spread.starts:
            spread.guest += 1
        while state.members[spread.guest].joined:
            if not state.turns.items[0]:
                return
            spread.host, spread.clock = state.turns.items[1], state.turns.keys[1]
            spread.guest = _untried_neighbor(pages, state, spread.host)
            _schedule(pages, state, spread.host)


@inline
def _untried_neighbor(pages: Pages, state: _State, node: int) -> int:
    member, shifts, start = state.members[node], state.shifts, int64(pages.nodes[node].start)
    slot, last = start + randint(pages.counters, member.untried), start + member.untried - 1
    neighbor = int64(pages.slots[slot + shifts[slot]])
    shifts[slot] = last + shifts[last] - slot
    member.untried -= 1
    return neighbor


@inline
def _schedule(pages: Pages, state: _State, node: int) -> None:
    untried = state.members[node].untried
    if untried:
        wait = -math.log(1 - uniform(pages.counters)) * pages.nodes[node].size / untried
        put(state.turns, node, state.spread.clock - wait)
    else:
        remove(state.turns, node)


@dataclass
class Diffusion(Compiled):
    """Explores a random neighbour of a random explored node."""

    kernel = staticmethod(_diffuse)

    def state(self, starts: Array, capacity: Capacity) -> _State:
        return _State(
            record(_SPREAD, starts=starts.max() + 1, host=codes.UNKNOWN),
            np.zeros(capacity.nodes, _MEMBER),
            empty_heap(capacity.nodes),
            np.zeros(capacity.slots, np.int32),
        )


@dataclass
class DiffusionTree(Diffusion):
    """A diffusion whose selection is the edges that it spread by."""

    def selection(self, seen: Graph, pages: Pages, state: Any) -> Graph:
        nodes = pages.nodes[: seen.num_nodes]
        members = visited(seen, pages) & ((nodes["status"] < codes.HIDDEN) | (nodes["size"] > 0))
        return on_rows(seen, edge_rows(seen, *noted_links(pages)), members)
