"""The circulated-neighbours walk (Zhou, Zhang and Das 2015): visits in proportion to degree."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from netsonde.compiled import inline, kernel
from netsonde.designs.base import Design
from netsonde.designs.walks import WalkDesign
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_step
from netsonde.pages.rng import GOLDEN, fraction, splitmix64
from netsonde.strategies.walking import (
    Walk,
    aim,
    aim_at_random,
    arrive,
    more_to_find,
    pass_turn,
    walkers_at,
)

_WALK = fields(u8="salt", i8="turn")
_ROUNDS = 6


class _State(NamedTuple):
    walk: Record
    walkers: Array
    uses: Array
    """By slot: how often the walk has come that way."""


@kernel
def _walk(pages: Pages, state: _State) -> None:
    # Each lap through a node's neighbours follows a shuffle that is computed from a key, not
    # stored, so memory is one counter an edge however large the degrees.
    walk, walkers, uses = state
    if not pages.counters.steps:
        walk.salt = splitmix64(pages.counters.random)
    while ensure_step(pages, walkers[walk.turn].target):
        walker = walkers[walk.turn]
        arrive(pages, walker, walk.turn)
        if not more_to_find(pages):
            return
        if walker.slot < 0:
            aim_at_random(pages, walker)
        else:
            degree = int(pages.nodes[walker.position].size)
            lap, place = divmod(int(uses[walker.slot]), degree)
            uses[walker.slot] += 1
            key = splitmix64(walk.salt + GOLDEN * np.uint64(walker.slot << 32 | lap))
            aim(pages, walker, _shuffled(place, degree, key))
        pass_turn(walk, walkers)


@inline
def _shuffled(place: int, size: int, key: np.uint64) -> int:
    """Entry `place` of the key's permutation of range(size), by a swap-or-not shuffle.

    Each round pairs the places by a random reflection and tosses a coin for each pair. The last
    rotation makes every single draw exactly uniform.
    """
    for _ in range(_ROUNDS):
        key = splitmix64(key + GOLDEN)
        partner = int(fraction(key) * size) - place
        partner += size * (partner < 0)
        if splitmix64(key + np.uint64(max(place, partner))) & np.uint64(1):
            place = partner
    return (place + int(fraction(splitmix64(key + GOLDEN)) * size)) % size


@dataclass
class CirculatedWalk(Walk):
    """Having come by the same edge, leaves by each edge once before it repeats any."""

    kernel = staticmethod(_walk)

    def design(self) -> Design:
        return WalkDesign("a circulated-neighbours random walk")

    def state(self, starts: Array, capacity: Capacity) -> _State:
        return _State(record(_WALK), walkers_at(starts), np.zeros(capacity.slots, np.uint32))
