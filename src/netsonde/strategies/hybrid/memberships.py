"""What the methods share: paying for memberships, and noting each visit's chance.

A membership counts if both of its lists can be read whole and both show it. A user whose own list
of groups cannot be read is in no group. docs/hybrid.md derives each method's chances, and every
step notes its own, as a 32-bit float.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from netsonde.compiled import helper, inline, int64
from netsonde.errors import InputError
from netsonde.pages import codes
from netsonde.pages.affiliations import (
    confirms,
    ensure_affiliations,
    ensure_random_group,
    whole_length,
)
from netsonde.pages.arrays import Capacity, Pages, Record, fields, record
from netsonde.pages.budget import DRAWS_PER_NODE, Budget
from netsonde.pages.buffer import Array
from netsonde.pages.ensure import ensure_step, visit
from netsonde.pages.rng import randint
from netsonde.sources.base import Source
from netsonde.strategies.base import Compiled

# `second` is where the walk on groups stands, and `draw` decides whether it moves.
# `idle` counts the random groups since any other call. `left` members of the group are to come.
# `tested` is the group of a user's that was drawn last, after `tries` that did not confirm them.
_PLACE = fields(
    f8="alpha jump_weight draw",
    i8="position target second group first left idle drawn_at tested tries",
    b1="draws_groups jumping",
)
# Over a user's groups: the sum of one over their sizes.
_TALLY = fields(f8="share", b1="done")


class HybridState(NamedTuple):
    place: Record
    tallies: Array


@helper
def ensure_drawn_group(pages: Pages, place: Record) -> bool:
    """A random group and its members. False, with no halt, once draws bring nothing new."""
    counters = pages.counters
    if place.group < 0:
        idle = place.idle + 1 if counters.calls == place.drawn_at else 0
        # A walk also finds users between its draws.
        to_find = counters.groups + counters.nodes * (
            place.alpha > 0 and counters.finalized < counters.nodes
        )
        if idle > DRAWS_PER_NODE * to_find and not (counters.endless and counters.steps):
            return False
        if not ensure_random_group(pages):
            return False
        place.group = pages.calls[counters.calls - 1].node
        place.idle, place.drawn_at = idle, counters.calls
    return ensure_affiliations(pages, place.group, codes.MEMBERS)


@helper
def ensure_user(pages: Pages, user: int) -> bool:
    """`ensure_step`, compiled once and not pasted into each caller."""
    return ensure_step(pages, user)


@inline
def ensure_groups(pages: Pages, user: int) -> bool:
    refused: bool = pages.nodes[user].status > codes.EXPLORED
    return refused or ensure_affiliations(pages, user, codes.GROUPS)


@helper
def ensure_tally(pages: Pages, state: HybridState, user: int) -> bool:
    tally, joined = state.tallies[user], pages.joined[user]
    if tally.done:
        return True
    groups = pages.slots[joined.start : joined.start + whole_length(joined)]
    for group in groups:
        if not ensure_affiliations(pages, group, codes.MEMBERS):
            return False
    for group in groups:
        if confirms(pages, pages.groups[group], user):
            tally.share += 1 / pages.groups[group].size
    tally.done = True
    return True


@inline
def belongs(pages: Pages, user: int, group: int) -> bool:
    return pages.nodes[user].status <= codes.EXPLORED and confirms(pages, pages.joined[user], group)


@inline
def any_of(pages: Pages, listing: Record) -> int:
    return int64(pages.slots[listing.start + randint(pages.counters, listing.size)])


@inline
def visit_with_chance(pages: Pages, user: int, chance: float) -> None:
    pages.notes[pages.counters.steps] = np.float32(chance).view(np.uint32)
    visit(pages, user, 0)


@dataclass
class Hybrid(Compiled):
    draws_groups: ClassVar[bool] = True
    uses_groups = whole_lists_only = True

    def prepare(self, source: Source, budget: Budget) -> None:
        if not source.has_groups:
            raise InputError(
                "it needs a source with groups. Give groups= to simulate (--groups FILE), or "
                "groups=True to from_function."
            )
        if self.draws_groups and not source.api.random_groups:
            raise InputError(
                "it needs random groups, and this API cannot return one. Use an Api with "
                "random_groups=True, or rwt_rwa, which needs only a start."
            )

    def random_starts(self, source: Source) -> int:
        return 0 if self.draws_groups else 1

    def state(self, starts: Array, capacity: Capacity) -> HybridState:
        start = starts[0] if len(starts) else codes.UNKNOWN
        place = record(
            _PLACE,
            **dict.fromkeys(["second", "group", "left", "drawn_at", "tested"], codes.UNKNOWN),
            position=start,
            target=start,
            jumping=self.draws_groups,
            draws_groups=self.draws_groups,
        )
        return HybridState(place, np.zeros(capacity.nodes, _TALLY))
