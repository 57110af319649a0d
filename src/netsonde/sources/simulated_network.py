"""A graph's lists, counts and refusals, as a simulated service holds them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netsonde.graph.core import Graph
from netsonde.pages import codes
from netsonde.pages.api import Api
from netsonde.pages.buffer import AFFILIATION_LIST, MARK_STARTS, Array, PageBuffer
from netsonde.sources.adjacency import Adjacency, ordered
from netsonde.sources.base import Source
from netsonde.sources.groups import Groups


@dataclass(eq=False)
class SimulatedNetwork(Source):
    """The part of a simulator that its session reads."""

    graph: Graph
    api: Api
    order: str
    private: float
    hidden_lists: float
    count_error: float
    short_pages: float
    seed: int
    groups: Groups | None = None

    is_simulated = True

    def __post_init__(self) -> None:
        self.directed, self.has_groups = self.graph.directed, self.groups is not None

    def _rng(self, purpose: int) -> np.random.Generator:
        """The random stream of one imperfection.

        One stream for each imperfection, so that turning one on leaves the others alone.
        """
        return np.random.default_rng([self.seed, purpose])

    @cached_property
    def lists(self) -> Adjacency:
        return ordered(self.graph, self.order, self._rng(0))

    @cached_property
    def statuses(self) -> Array:
        """By node: why its lists are refused, or OPEN."""
        statuses = np.zeros(self.graph.num_nodes, np.uint8)
        for status, share in (codes.HIDDEN, self.hidden_lists), (codes.PRIVATE, self.private):
            if share:
                statuses[self._rng(status).random(len(statuses)) < share] = status
        return statuses

    @cached_property
    def affiliations(self) -> tuple[Array, Array]:
        """The page buffer's `affiliation_lists` and `affiliations`."""
        if not self.groups:
            return PageBuffer().affiliation_lists, PageBuffer().affiliations
        lists = ordered(self.groups.memberships, self.order, self._rng(3))
        rows = np.zeros(len(lists.lengths), AFFILIATION_LIST)
        rows["start"], rows["length"] = lists.offsets[:-1], lists.lengths[:, 0]
        rows["status"][: self.graph.num_nodes] = self.statuses
        return rows, lists.neighbors

    @cached_property
    def counts(self) -> Array:
        """By node and side: the count on the profile."""
        lengths = self.lists.lengths
        counts: Array = lengths + self._rng(1).poisson(self.count_error * lengths)
        return counts

    @cached_property
    def page_marks(self) -> Array:
        full = self.api.page_size
        if not self.short_pages or full is None:
            return PageBuffer().page_marks
        rng, marks = self._rng(2), np.zeros(1, np.int64)
        longest = self.affiliations[0]["length"].max(initial=self.lists.longest)
        while len(marks) <= MARK_STARTS or marks[-1] - marks[MARK_STARTS] < longest:
            count = max(len(marks), 2 * MARK_STARTS)
            sizes = np.where(
                rng.random(count) < self.short_pages, rng.integers(0, full, count), full
            )
            marks = np.append(marks, marks[-1] + sizes.cumsum())
        return np.append(marks, marks[-1] + full)
