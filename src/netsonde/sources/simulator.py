"""A graph behind a simulated API, on a virtual clock."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from netsonde import checks
from netsonde.errors import InputError
from netsonde.graph.convert import as_graph
from netsonde.graph.core import Graph
from netsonde.graph.ids import ids_as_text
from netsonde.graph.read import paths_among
from netsonde.pages import codes
from netsonde.pages.api import Api, as_api
from netsonde.pages.supply import AFFILIATION_LIST, MARK_STARTS, Array, Supply
from netsonde.sources.adjacency import ORDERS, Adjacency, ordered
from netsonde.sources.base import Feed, Line, Source, Terms
from netsonde.sources.groups import Groups, with_groups
from netsonde.sources.simulator_feed import SimulatorFeed

IMPERFECTIONS = ("order", "private", "hidden_lists", "count_error", "short_pages", "seed")


def as_source(source: object) -> Source:
    return source if isinstance(source, Source) else simulate(source)


def simulate(
    graph: object,
    api: Api | str | None = None,
    *,
    groups: object = None,
    order: str = "given",
    private: float = 0,
    hidden_lists: float = 0,
    count_error: float = 0,
    short_pages: float = 0,
    seed: int = 0,
) -> "Simulator":
    """Put a graph behind an API.

    Args:
        graph: A `Graph`, or anything `as_graph` accepts.
        api: An `Api` or a preset's name. None is unpaged, with random access.
        groups: Who is in which group: a file or a table of (user, group) rows, a dict from each
            user to their groups, or the name of an attribute that lists them.
        order: How lists are sorted: as the edges were `given`, the last edge first (`recent`),
            highest `degree` first, earliest node first (`age`), or at `random`.
        private: The share of accounts that appear on lists but reveal nothing of their own.
        hidden_lists: The share of the other accounts that show a profile but no lists.
        count_error: How far the count on a profile exceeds its list, as a share, on average.
        short_pages: The share of pages that hold less than a full page, or nothing.
        seed: Decides which accounts and pages those are.
    """
    rules = Api(random_nodes=True, random_groups=groups is not None) if api is None else as_api(api)
    if short_pages and rules.page_size is None:
        raise InputError("short_pages needs an API with a page size.")
    social = as_graph(graph)
    social, grouped = (social, None) if groups is None else with_groups(social, groups)
    return Simulator(
        social,
        rules,
        checks.one_of("order", order, ORDERS),
        checks.share("private", private),
        checks.share("hidden_lists", hidden_lists),
        checks.share("count_error", count_error),
        checks.share("short_pages", short_pages, below_one=True),
        checks.whole_number("seed", seed),
        grouped,
        social.files + paths_among(groups),
    )


@dataclass(eq=False)
class Simulator(Source):
    """Made by `simulate`."""

    graph: Graph
    api: Api
    order: str
    private: float
    hidden_lists: float
    count_error: float
    short_pages: float
    seed: int
    groups: Groups | None = None
    files: Sequence[str] = ()
    origin: Any = None
    """How the command made it, so that the command can make it again."""

    is_simulated = True

    def __post_init__(self) -> None:
        self.directed, self.has_groups = self.graph.directed, self.groups is not None

    def open(self, terms: Terms) -> Feed:
        return SimulatorFeed(self, terms)

    def behind(self, api: Api) -> "Simulator":
        """The same graph and the same refusals, under other rules."""
        return replace(self, api=api, order="given", short_pages=0)

    def line(self, terms: Terms) -> Line:
        from netsonde.sources.simulated_line import SimulatedLine

        return SimulatedLine(self, terms, SimulatorFeed(self, terms), self.counts)

    def settings(self) -> dict[str, Any]:
        graph, digest = self.graph, hashlib.sha256()
        names = "\n".join(ids_as_text(graph.nodes["id"])).encode()
        for array in graph.sources, graph.targets, graph.weights:
            digest.update(b"" if array is None else array.tobytes())
        digest.update(names)
        if self.groups:
            ids, memberships = self.groups
            digest.update(memberships.sources.tobytes() + memberships.targets.tobytes())
            digest.update("\n".join(ids_as_text(ids)).encode())
        faults = {name: getattr(self, name) for name in IMPERFECTIONS}
        identity = {"graph": digest.hexdigest(), **faults}
        return {"identity": identity, "origin": self.origin, "files": self.files}

    def _rng(self, purpose: int) -> np.random.Generator:
        """One stream for each imperfection, so that turning one on leaves the others alone."""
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
        """The supply's `affiliation_lists` and `affiliations`."""
        if not self.groups:
            return Supply().affiliation_lists, Supply().affiliations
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
            return Supply().page_marks
        rng, marks = self._rng(2), np.zeros(1, np.int64)
        longest = self.affiliations[0]["length"].max(initial=self.lists.longest)
        while len(marks) <= MARK_STARTS or marks[-1] - marks[MARK_STARTS] < longest:
            count = max(len(marks), 2 * MARK_STARTS)
            sizes = np.where(
                rng.random(count) < self.short_pages, rng.integers(0, full, count), full
            )
            marks = np.append(marks, marks[-1] + sizes.cumsum())
        return np.append(marks, marks[-1] + full)
