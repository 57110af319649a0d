"""Drawing groups, and visiting all their members."""

from dataclasses import dataclass

from netsonde import checks
from netsonde.compiled import inline, kernel
from netsonde.designs.base import Design
from netsonde.designs.groups import GroupDrawDesign
from netsonde.pages import codes
from netsonde.pages.affiliations import confirms, ensure_affiliations, whole_length
from netsonde.pages.arrays import Pages, Record
from netsonde.pages.budget import Budget
from netsonde.pages.rng import randint
from netsonde.sources.base import Source
from netsonde.strategies.hybrid.memberships import (
    Hybrid,
    HybridState,
    any_of,
    belongs,
    ensure_drawn_group,
    ensure_groups,
    ensure_user,
    visit_with_chance,
)


@kernel
def _sample_groups(pages: Pages, state: HybridState) -> None:
    counters, place = pages.counters, state.place
    while ensure_drawn_group(pages, place):
        members = pages.groups[place.group]
        if place.left < 0:
            # A budget may end inside a group, and the head of a list is no fair sample of it.
            place.left, place.first = whole_length(members), randint(counters, members.size)
        while place.left:
            user = pages.slots[members.start + (place.first + place.left) % members.size]
            if not ensure_groups(pages, user):
                return
            if belongs(pages, user, place.group) and not _credit(pages, place, user):
                return
            place.left -= 1
        place.group = place.left = codes.UNKNOWN


@inline
def _credit(pages: Pages, place: Record, user: int) -> bool:
    """Visit a member, whose chance is the number of their groups that can be read and list them.

    Their groups are drawn until one does. The tries over all their groups are one over that
    number on average, so one more group is read, and not all of theirs.
    """
    if not ensure_user(pages, user):
        return False
    while pages.nodes[user].status == codes.EXPLORED:
        if place.tested < 0:
            place.tested = any_of(pages, pages.joined[user])
        if not ensure_affiliations(pages, place.tested, codes.MEMBERS):
            return False
        group, place.tested, place.tries = place.tested, codes.UNKNOWN, place.tries + 1
        if confirms(pages, pages.groups[group], user):
            visit_with_chance(pages, user, pages.joined[user].size / place.tries)
            place.tries = 0
            break
    return True


@dataclass
class GroupSampling(Hybrid):
    """VS-A: draws groups uniformly, and visits every member."""

    check_groups: bool = True
    """Always set: a group counts only if it can be read and lists the member."""

    version = 2
    kernel = staticmethod(_sample_groups)

    def design(self) -> Design:
        return GroupDrawDesign(
            "visiting the members of random groups", checks_groups=self.check_groups
        )

    def prepare(self, source: Source, budget: Budget) -> None:
        super().prepare(source, budget)
        checks.flag("check_groups", self.check_groups)
        self.check_groups = True
