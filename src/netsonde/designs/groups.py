"""The designs of sampling users through their groups (Zhao et al. 2015)."""

from dataclasses import dataclass

import numpy as np

from netsonde.designs.base import Design, Needs
from netsonde.designs.view import CrawlView
from netsonde.designs.visits import Visits
from netsonde.pages import codes
from netsonde.pages.buffer import Array

_LEAST_GROUPS = 30


def unreadable(view: CrawlView) -> tuple[int, int]:
    """How many users' lists of groups, and how many groups, could not be read whole."""
    users, groups = (
        view.pages.joined[: view.count],
        view.pages.groups[: view.pages.counters["groups"]],
    )
    first, second = (int(np.sum(lists["status"] > codes.EXPLORED)) for lists in (users, groups))
    return first, second


@dataclass(frozen=True)
class GroupDesign(Design):
    """A walk that jumps through random groups. Each step notes its own visit probability."""

    def node_weights(self, view: CrawlView) -> Array:
        return np.asarray(view.nodes["status"] == codes.EXPLORED, float)

    def step_weights(self, view: CrawlView) -> Array:
        return np.asarray(1 / view.pages.notes[: view.steps].view(np.float32).astype(float))

    def refusal(self, needs: Needs, is_census: bool = False) -> str | None:
        if needs.single_nodes:
            return None
        return (
            "A crawl through groups gives degrees, attributes and reciprocity, and no figure of "
            "ties, pairs or size. Run"
        )

    @property
    def population(self) -> str:
        return "the {} that are in a group, or joined by friendships to one that is"

    def is_census(self, view: CrawlView) -> bool:
        return True

    def census(self, view: CrawlView) -> Array:
        """The population, less those met in drawing a start who have no friend and no group."""
        explored = view.explored
        linked = view.nodes["size"][explored] + view.pages.joined["unread"][explored]
        return np.asarray(explored[linked > 0])


@dataclass(frozen=True)
class GroupWalkDesign(GroupDesign):
    """A walk that takes its jumps from a second walk, through the groups."""

    from_start = True

    @property
    def population(self) -> str:
        return "the {} that can be reached from the start through friendships and groups"


@dataclass(frozen=True, kw_only=True)
class GroupDrawDesign(GroupDesign):
    """Visiting the members of random groups."""

    checks_groups: bool
    """False only in a store of format 1."""

    relies_on_edges = False

    @property
    def population(self) -> str:
        return "the {} that are in a group"

    def doubt_about_start(self, visits: Visits) -> str | None:
        view = visits.view
        if (drawn := np.count_nonzero(view.calls["kind"] == codes.RANDOM)) < _LEAST_GROUPS:
            return f"The crawl is too short: it drew {drawn} groups. Crawl for longer."
        if unreadable(view)[1] and not (self.checks_groups or view.max_list):
            return (
                "Some groups cannot be read, and the earlier version that made this crawl counted "
                "their members for too little. Start a new crawl."
            )
        return None

    def doubt_about_mixing(self, visits: Visits) -> None:
        return None
