"""Walks along friendships that jump through groups."""

from dataclasses import dataclass

from netsonde import checks
from netsonde.compiled import inline, kernel
from netsonde.designs.base import Design
from netsonde.designs.groups import GroupDesign, GroupWalkDesign
from netsonde.errors import InputError
from netsonde.pages import codes
from netsonde.pages.affiliations import confirms, ensure_affiliations, whole_length
from netsonde.pages.arrays import Capacity, Pages, Record
from netsonde.pages.budget import Budget
from netsonde.pages.buffer import Array
from netsonde.pages.rng import happens, uniform
from netsonde.sources.base import Source
from netsonde.strategies.hybrid.memberships import (
    Hybrid,
    HybridState,
    any_of,
    belongs,
    ensure_drawn_group,
    ensure_groups,
    ensure_tally,
    ensure_user,
    visit_with_chance,
)
from netsonde.strategies.walking import more_to_find

_LEAST_ALPHA, _MOST_ALPHA = 1e-6, 1e6


@kernel
def _walk(pages: Pages, state: HybridState) -> None:
    counters, place = pages.counters, state.place
    while not place.jumping or _jump(pages, place):
        if place.target >= 0 and not _arrive(pages, state):
            return
        place.target, place.jumping = codes.UNKNOWN, True
        if place.position < 0:
            continue
        here = pages.nodes[place.position]
        chance = here.size + place.jump_weight
        visit_with_chance(pages, place.position, chance if chance else 1.0)
        unread = more_to_find(pages) or counters.finalized_groups < counters.groups
        if not chance or not (unread or place.draws_groups):
            return
        if not happens(counters, place.jump_weight / chance):
            place.target, place.jumping = any_of(pages, here), False
        elif not place.draws_groups:
            place.second = place.position if place.second < 0 else place.second
            place.group = any_of(pages, pages.joined[place.second])


@inline
def _arrive(pages: Pages, state: HybridState) -> bool:
    """Move to the target if it can be read, and find the weight of its jumps."""
    place, user = state.place, state.place.target
    if not ensure_user(pages, user):
        return False
    if pages.nodes[user].status != codes.EXPLORED:
        return True
    if not ensure_groups(pages, user):
        return False
    share = 1.0 if whole_length(pages.joined[user]) else 0.0
    if place.draws_groups:
        if not ensure_tally(pages, state, user):
            return False
        share = state.tallies[user].share
    if share or pages.nodes[user].size:
        place.position, place.jump_weight = user, place.alpha * share
    return True


@inline
def _jump(pages: Pages, place: Record) -> bool:
    """Make a member of a group the target. If that fails, the origin is the target."""
    if place.draws_groups and not ensure_drawn_group(pages, place):
        return False
    if not ensure_affiliations(pages, place.group, codes.MEMBERS):
        return False
    origin = place.position if place.draws_groups else place.second
    members = pages.groups[place.group]
    usable = whole_length(members) > 0 and (place.draws_groups or confirms(pages, members, origin))
    if usable and place.target < 0:
        place.target, place.draw = any_of(pages, members), uniform(pages.counters)
    if usable:
        if not ensure_groups(pages, place.target):
            return False
        usable = belongs(pages, place.target, place.group)
    if usable and not place.draws_groups:
        usable = place.draw * pages.joined[place.target].size < pages.joined[origin].size
    if usable and not ensure_user(pages, place.target):
        return False
    if not usable or pages.nodes[place.target].status != codes.EXPLORED:
        place.target = origin
    place.second, place.group, place.jumping = place.position, codes.UNKNOWN, False
    return True


@dataclass
class WalkWithDrawnGroups(Hybrid):
    """RWT-VSA: walks along friendships, and jumps to a random member of a random group."""

    alpha: float = 10.0
    """For how many friendships a group counts, shared among its members."""

    kernel = staticmethod(_walk)

    def design(self) -> Design:
        return GroupDesign("a random walk that jumps to members of random groups")

    def prepare(self, source: Source, budget: Budget) -> None:
        super().prepare(source, budget)
        if not _LEAST_ALPHA <= checks.amount("alpha", self.alpha) <= _MOST_ALPHA:
            raise InputError(
                f"alpha must be from {_LEAST_ALPHA:f} to {_MOST_ALPHA:,.0f}, not {self.alpha}."
            )

    def may_leave_nodes(self) -> bool:
        return True

    def state(self, starts: Array, capacity: Capacity) -> HybridState:
        state = super().state(starts, capacity)
        state.place["alpha"] = self.alpha
        return state


@dataclass
class WalkWithWalkedGroups(WalkWithDrawnGroups):
    """RWT-RWA: jumps by changing places with a Metropolis-Hastings walk through the groups."""

    alpha: float = 10.0
    """For how many friendships it counts to be in any group."""

    draws_groups = False

    def design(self) -> Design:
        return GroupWalkDesign(
            "a random walk that changes places with a second walk through groups"
        )
