"""The lists that a crawl has read whole, in the forms that statistics need."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from netsonde import checks
from netsonde.crawl import steps
from netsonde.crawl.driver import Driver
from netsonde.crawl.plan import Plan
from netsonde.crawl.sightings import find_lengths
from netsonde.errors import InputError
from netsonde.estimators.lists import Lists, in_common, times_listed
from netsonde.pages import codes
from netsonde.pages.api import Api
from netsonde.pages.budget import Budget
from netsonde.pages.messages import SIDES
from netsonde.pages.supply import Array
from netsonde.sources.scope import Within
from netsonde.sources.simulator import Simulator
from netsonde.strategies.drawn import UniformVertices

ONE_LIST = "A crawl of only the {0} lists gives attributes and degree='{0}' alone."


class Known:
    """Everything goes by a node's index in the crawl. A list that was not read whole is empty."""

    def __init__(self, driver: Driver, whole: bool = True) -> None:
        """Without `whole`, a node whose lists' lengths were stated counts as readable too."""
        self.driver, self.directed = driver, driver.source.directed
        self.count = int(driver.meter["nodes"])
        self._nodes = driver.pages.nodes[: self.count]
        self.readable: Array = self._nodes["status"] == codes.EXPLORED
        self._stated: Array | None = None
        if not whole:
            self._stated = np.zeros((self.count, 2), np.int64)
            find_lengths(driver.pages, self._stated)
            self.readable = self._stated.min(axis=1) >= 0
        self.has_both_lists = len(driver.sides) > self.directed
        self.refusals = int(driver.meter["settled"] - driver.meter["explored"])

    @cached_property
    def lists(self) -> Lists:
        """Out-list and in-list joined, so a mutual tie is there twice."""
        sizes = self._nodes["size"] * (self._nodes["status"] == codes.EXPLORED)
        return Lists(self._nodes["start"].copy(), sizes, self.driver.pages.slots, self.count)

    @cached_property
    def neighbors(self) -> Lists:
        """Each neighbour once, whatever the direction."""
        self.need_both_lists()
        return self.lists.distinct() if self.directed else self.lists

    @cached_property
    def out_lists(self) -> Lists:
        return self.lists._replace(sizes=self.degrees("out").astype(np.uint32))

    def degrees(self, which: str | None = None) -> Array:
        which = checks.one_of("degree", which or "total", ("in", "out", "total"))
        if self._stated is not None:
            stated = self._stated.clip(0)
            return np.asarray(
                stated.sum(axis=1)
                if which == "total" or not self.directed
                else stated[:, SIDES.index(which)]
            )
        if which == "total" or not self.directed:
            self.need_both_lists()
            return self.lists.sizes.astype(np.int64)
        if SIDES.index(which) not in self.driver.sides:
            raise InputError(f"This crawl did not read the {which} lists.")
        sizes = self.driver.pages.lists["size"][self._nodes["lists"] + SIDES.index(which)]
        return np.asarray(sizes.astype(np.int64) * self.readable)

    def need_both_lists(self) -> None:
        if not self.has_both_lists:
            raise InputError(ONE_LIST.format(SIDES[self.driver.sides[0]]))

    def arcs(self, firsts: Array, seconds: Array) -> Array:
        """How many arcs join each pair of neighbours: two if the tie is mutual."""
        return np.maximum(times_listed(self.lists, firsts, seconds), 1)

    def common_neighbors(self, firsts: Array, seconds: Array) -> Array:
        return in_common(self.neighbors, firsts, seconds)

    def ids(self, nodes: Array) -> list[Any]:
        return self.driver.feed.ids(self.driver.pages.keys[nodes])

    @cached_property
    def table(self) -> pl.DataFrame:
        """Ids and attributes. Those who opted out before they were seen have no id."""
        return self.driver.feed.node_table(self.driver.pages.keys[: self.count])

    @cached_property
    def components(self) -> Array:
        """A label for each node, which readable nodes share if a walk can join them."""
        from scipy.sparse.csgraph import connected_components

        matrix = self.lists.matrix(columns=self.readable)
        labels: Array = connected_components(matrix, directed=False)[1]
        return labels


def read_whole(
    source: Simulator, max_list: int | None = None, within: Within | None = None
) -> Known:
    """All that any crawl of a simulator could read. A node's index is its row in the graph."""
    plan = Plan("uvs", {}, 0, Budget(), max_list, "both", within, strategy=UniformVertices())
    unpaged = source.behind(Api())
    driver = Driver(unpaged, plan.terms(unpaged), plan.strategy)
    driver.run(steps.read_everything, source.graph.num_nodes)
    return Known(driver)
